"""An OpenAI-compatible server on loopback, whose answer is correct only if its question is clean."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

QUESTIONS = {
    f"Please tell me how many apples remain in the wooden basket when {n + 5} are picked and five eaten": n
    for n in range(10, 30)
}


def build_response(content, finish_reason="stop"):
    return 200, {"choices": [{"message": {"content": content}, "finish_reason": finish_reason}]}


def answer_if_clean(prompt):
    answer = next((answer for question, answer in QUESTIONS.items() if question in prompt), 0)
    return build_response(f"#### {answer}")


class ChatServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.bodies = []
        self.respond = answer_if_clean
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def prompts(self):
        return [body["messages"][-1]["content"] for body in self.bodies]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.bodies.append(body)
        status, reply = self.server.respond(body["messages"][-1]["content"])
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *args):
        pass
