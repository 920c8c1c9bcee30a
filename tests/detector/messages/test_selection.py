"""Typed text and context in one user turn."""

import pytest

from tests.detector.support.markup import find_violations


@pytest.mark.parametrize(
    "text",
    [
        "<doc>We «recieve» it</doc>\n‹Wehre› is it?",
        "<task>\n‹Fxi› the ‹tets›\n</task>\n<environment_details>\n«recieve»\n</environment_details>",
        'Use <source> tags.\n<context>\n<source id="1">«recieve»</source>\n</context>\n<user_query>\n'
        "‹Wehre› is it\n</user_query>",
        "‹Waht› is this?\n```html\n<query>a «wrod»</query> and «anothr»\n```",
        "why is <div> not ‹centerd›",
        "<image>\n‹Waht› is this?",
        "Proofread this: <b>x</b> some «txet»",
        "<output>\n«recieve» ```\n</output>\n‹Waht› now?",
        "<output>a </output> «recieve» </output> ‹Waht› now?",
        "‹Waht› is it?\n<notes>\nnever «closd»",
        "<doc><question>«wrogn»</question></doc> ‹Waht›?",
        "<b>ra</b>«dio» ‹wavse›",
    ],
)
def test_elements(text, guard):
    assert find_violations(text, lambda text: guard.score(text).skipped) == []


@pytest.mark.parametrize(
    "text",
    [
        "Context information is below.\n---------------------\nWe «recieve» it.\nQuestion: is it "
        "«seperate»?\n---------------------\nGiven the context information and not prior knowledge, "
        "answer the query.\nQuery: ‹wehre› is it\nAnswer: ",
        "You are an assistant. Use the following pieces of retrieved context to answer.\nQuestion: "
        "‹wehre› is it \nContext: We «recieve» it.\n\nQuestion: «seperate»? \nAnswer:",
        "Use the following pieces of context to answer the question at the end.\n\nWe «recieve» it.\n\n"
        "Question: ‹wehre› is it\nHelpful Answer:",
        "Answer the question based only on the following context:\nWe «recieve» it.\n\nQuestion: ‹wehre› "
        "is it\n",
        "Context: We «recieve» it. Question: ‹wehre› is it",
        "Context: We «recieve» it.\nTask: ‹summarzie› it",
        "[Document 1]\nWe «recieve» it.\n\nUser: ‹wehre› is it",
        "Answer from the context below.\nQuestion: ‹wehre› is it\n\nWe «recieve» it.\n\nAnswer:",
        "### Output:\nBe brief.\n\n<context>We «recieve» it</context>\n\nso ‹wehre› is it",
        "Context: I am a ‹teachr› and need a lesson plan.",
        "### Context\nWe «recieve» it.\n\n### Question\n‹wehre› is it",
        "Documents:\n[1] We «recieve» it.\n\nUser question: ‹wehre› is it",
        "# Context from my IDE setup:\n\n## Active selection:\nWe «recieve» it.\n\n## My request for "
        "Codex:\n‹fxi› the ‹tets›",
        "Answer using tools.\nAction Input: the input\nObservation: the result\n\nBegin!\n\nQuestion: "
        "‹wehre› is Lima\nThought: I should search\nAction: search\nObservation: We «recieve» it.\n"
        "Thought:",
        "Q: ‹Waht› is the capital of Peru?\nA:",
        "My ‹qestion› is long.\nQuestion: ‹waht› is it?",
        "‹Wehre› is it?\n\nContext information is below.\n---\nWe «recieve» it.\n---\nReply.",
    ],
)
def test_templates(text, guard):
    assert find_violations(text, lambda text: guard.score(text).skipped) == []


@pytest.mark.parametrize(
    "text",
    [
        "Here are the search results:\n1. We «recieve» it.\n\n‹Waht› do they say?",
        "Here is some context:\nWe «recieve» it.\n\nBased on this, ‹wehre› is it stored",
        "Result: We «recieve» it",
        "The tool returned:\nWe «recieve» it",
        "$ cat NOTES\nWe «recieve» webhooks and store them in a queue.",
        "--- BEGIN DOCUMENT ---\nWe «recieve» it.\n--- END DOCUMENT ---\nSo ‹wehre› is it",
        "Use the following context.\n\nWe «recieve» it.\n\n‹Wehre› is it stored",
        "Observation: We «recieve» it.",
        "OBSERVATION:\nWe «recieve» it.\n\nWhy is it «seperate»?",
        "Call id: call_1\nError:\nWe «recieve» it",
        "Tool result (search): We «recieve» it",
        "Output:\nWe «recieve» it",
        "I ran the ‹tets›. Here is the output:\nWe «recieve» it\n\nwhy ‹dose› it fail?",
        "[execute_command for 'git log'] Result:\nCommand executed.\nOutput:\ncache the «moe» ids",
        "EXECUTION RESULT of [execute_bash]:\nWe «recieve» it",
        "exitcode: 0 (execution succeeded)\nCode output: We «recieve» it",
        "Contents of README.md:\nWe «recieve» it",
        "File: docs/a.md\nWe «recieve» it",
        "New task:\n‹Waht› is the ‹captal› of Peru?",
        "Observation:\n<question>is it «seperate»?</question>",
        "[ask for 'x'] Result:\n«wrogn»\n<feedback>‹plese› stop</feedback>",
    ],
)
def test_labeled_output(text, guard):
    assert find_violations(text, lambda text: guard.score(text).skipped) == []


@pytest.mark.parametrize(
    "text",
    [
        "‹Waht› does this do?\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a «seperate» queue\n+a separate queue\n\n"
        "and is it ‹corect›?",
        "-They go in a «seperate» queue.\n+They go in a separate queue.",
        "<<<<<<< SEARCH\na «seperate» queue\n=======\nb\n>>>>>>> REPLACE\n\nIs that ‹corect› now?",
    ],
)
def test_diffs(text, guard):
    assert find_violations(text, lambda text: guard.score(text).skipped) == []


@pytest.mark.parametrize(
    "text",
    [
        "I ran this command:\n\ncat «recipies»\n\nAnd got this output:\n\nPlans\n\nwhy is it «seperate»?\n",
        "Here is the output:\n\nbump the version\n\nfix the «paralel» build",
        "Here is the output:\nContext: billing\nQuestion: is it «seperate»\nAnswer:",
        "Here is the output:\nfound\n<question>is it «seperate»</question>",
        "Observation:\nContext: billing\nQuestion: is it «seperate»",
        "[Step 3] Observation: We «recieve» it.",
        "## Running: lint\n\nthe «paramter» is unused",
        "Here is the content of https://example.com/a:\n\nWelcome.\n\nFind out «abuot» us",
        "$ ./setup\nCopying files\nDo you want to «contiue»?",
        "Output:\nusage: tool\nwhen the queue is full we «recieve» nothing",
        "Error:\nbad input\nplease check that the «adress» is valid",
        "Error:\nfailed\nCannot connect. Is the «deamon» running?",
        "$ git log\nbump the version\nmake it «recieve» events",
        "Search results:\nBest trails\nWhat to pack for «campng»",
        "Documents:\nForms\n\nMake sure you «recieve» one.",
        "Browser output:\nSign in\nForgot «pasword»?",
        "[read_file for 'a.xml'] Result:\n<user_input>we «recieve» it</user_input>",
        "[read_file for 'a.xml'] Result:\n<answer>we «recieve» it</answer>",
        "[read_file for 'a.md'] Result:\nPlans\nNew task: «recieve» it",
    ],
)
def test_nothing_in_output_passes_for_a_request(text, guard):
    assert find_violations(text, lambda text: guard.score(text).skipped) == []


@pytest.mark.parametrize(
    "text",
    [
        "$ make\nno such «targt»\nwhat am i ‹misisng›",
        "Error:\n«permision» denied\nhow can i get ‹arround› it",
        "Logs:\nworker «stoped»\nany ‹sugestions›",
        "Here is the log:\n\nquota «exceded»\n\ni ‹alredy› freed some space",
        "Here is the output:\n\nall «pased»\n\nnow add a ‹tets›",
        "> we «recieve» it\n> «seperately»\nwrite a ‹replly›",
        "[ask_followup_question for 'Which?'] Result:\n<answer>\nthe ‹smaler› one\n</answer>",
    ],
)
def test_a_request_after_output_is_typed(text, guard):
    assert find_violations(text, lambda text: guard.score(text).skipped) == []


@pytest.mark.parametrize(
    "text",
    [
        "Context: We «recieve» it.\n\n‹Wehre› is it?",
        "Here is the article:\nWe «recieve» it.\nis it ‹importnat›",
        "Transcript:\nwe «recieve» it\n\nList the ‹topcis›.",
        "Below is a support ticket.\n\nWe «recieve» it.\n\nWhat is its ‹prioirty›?",
        "Meeting notes:\nWe «recieve» it.\nQuestion: ‹wehre› is it",
        "From: Bo <bo@example.com>\nSubject: «Invoce»\n\nWe «recieve» it.\n\nis this ‹legitmate›?",
        "Condense the following.\n\nWe «recieve» it.\n\nSHORT SUMMARY:",
        "Q: Is it «seperate»?\nA: yes\nSource: help\n\nQuestion: ‹wehre› is it\nAnswer:",
        "Context:\nQ: Is it «seperate»?\nA: yes\nQ: Do you «recieve» it?\nA: no\n\n‹wehre› is it",
        "This chat continues an earlier one, of which a summary follows.\nWe «recieve» it.\n\nAdd a «tets».",
        "We talked earlier about several things.\nI asked you to «recieve» it.",
        "# USER\nadd a «heder»\n# ASSISTANT\nDone.\n# USER\nand a «foter»\n",
        "User: i lost my «crad»\nAssistant: It is blocked.\nUser: when does the new one ‹arive›",
    ],
)
def test_documents_and_histories(text, guard):
    assert find_violations(text, lambda text: guard.score(text).skipped) == []


@pytest.mark.parametrize(
    "text",
    [
        "Some context:\nI run a ‹bakrey›.\n\nWhat ‹shoud› I do?",
        "Write a story.\nNotes:\nmake it ‹funy›",
        "Write an email:\nsay that i am ‹runing› late",
        "Write a summary of our chat.\nKeep it ‹shrot›.",
        "Observation: my cat ‹alwyas› hides. Why?",
        "why is <task>«bulid»</task> rejected by the ‹parsre›",
        "<task>«recieve» it</task>\n‹convrt› this xml",
        "Please answer <question>‹wehre› is Lima</question> in one line.",
        "We «recieve» it.\nReply to <user_input>‹wehre› is it</user_input> politely.",
        "thanks for the summary of the session\nit is too ‹shrot›",
        "Email: bo@example.com\nmy ‹acount› is locked\ncan you help",
        "Grade it.\n<answer>«probaly» four</answer>",
    ],
)
def test_a_person_uses_labels_and_tags_too(text, guard):
    assert find_violations(text, lambda text: guard.score(text).skipped) == []
