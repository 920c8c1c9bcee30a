// Requests to lexmend. Every error has a message with the cause and the remedy.

const REMEDIES = {
  upstream_unreachable: "Check that the server at --upstream is running, then ask again.",
  upstream_timeout: "Ask again, or raise connect_timeout or read_timeout.",
  no_answer: "Check the model's name and the upstream's key.",
  obfuscated: "The proxy would reject this prompt too. Remove the disguised words to send it.",
};

function createHeaders() {
  try {
    return new Headers({ "content-type": "application/json", "x-lexmend-api-key": getInputValue("key") ?? "" });
  } catch {
    throw new Error("lexmend's key has a character that HTTP cannot send. Enter the key again.");
  }
}

function describeFailure(status, error) {
  if (error?.code === "invalid_api_key") {
    if (!getElement("key")) return "lexmend now requires a key. Reload the page to enter it.";
    if (!getInputValue("key")) return "Enter lexmend's key above. It is the service's api_key setting.";
    return "lexmend rejected this key. Enter the value of the service's api_key setting.";
  }
  if (error?.message) return `${error.message}\n${REMEDIES[error.code] ?? ""}`.trim();
  return `The response (status ${status}) is not from lexmend. Check any gateway in front of it, then try again.`;
}

async function postJson(route, body, signal) {
  const request = { method: "POST", headers: createHeaders(), body: JSON.stringify(body), signal };
  // The path is relative, so that the page works under a gateway's prefix.
  const response = await fetch(`playground/${route}`, request).catch(() => {
    throw new Error(`Cannot reach lexmend at ${location.host}. Check that it is running and that you are online.`);
  });
  const content = await response.json().catch(() => null);
  signal.throwIfAborted();
  if (!response.ok || !content) throw new Error(describeFailure(response.status, content?.error));
  return content;
}
