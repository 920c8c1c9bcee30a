// The page's state, and its two actions: inspecting a prompt, and asking the upstream.

const SLOW_ANSWER_MILLISECONDS = 15_000;

const vocabulary = new Vocabulary(inspectPrompt);
/** The request whose result is displayed and its summary, with the prompt as typed and as repaired. */
let displayed = null;
let abortController = new AbortController();

const createInspectRequest = () => ({ text: getElement("prompt").value, vocabulary: vocabulary.entries });
const isResultCurrent = () => JSON.stringify(displayed?.request) === JSON.stringify(createInspectRequest());

function setDisplayed(result) {
  displayed = result;
  for (const id of ["result", "model-view"]) getElement(id).hidden = !result;
  if (getElement("answers")) getElement("answers").hidden = true;
  updateStaleness();
}

function updateStaleness() {
  const isStale = displayed !== null && !isResultCurrent();
  document.body.classList.toggle("stale", isStale);
  if (displayed) setMessage("status", isStale ? "The result is out of date. Press Repair." : displayed.summary);
}

function validatePrompt(text) {
  if (!text.trim()) throw new Error("The prompt is empty. Type one, or pick an example.");
  const length = [...text].length;
  if (length > CONFIG.maxChars) {
    const [actual, limit] = [length, CONFIG.maxChars].map((count) => count.toLocaleString("en"));
    throw new Error(`The prompt has ${actual} characters, and the limit is ${limit}. Shorten it, or use lexmend repair.`);
  }
}

/** A new inspection cancels the pending requests, so that no response appears beside a newer prompt. */
async function inspectPrompt(signal = cancelRequests()) {
  const request = createInspectRequest();
  setMessage("status", "Repairing…");
  getElement("cancel-inspect").hidden = false;
  try {
    validatePrompt(request.text);
    const result = await postJson("inspect", request, signal);
    renderResult(result, (finding) => vocabulary.createActions(finding));
    const prompts = { typed: request.text, repaired: result.repair.text };
    setDisplayed({ request, prompts, summary: summarizeResult(result) });
  } catch (error) {
    if (signal.aborted) return;
    setDisplayed(null);
    setMessage("status", error.message, { isError: true });
  }
  getElement("cancel-inspect").hidden = true;
}

/** Aborts the pending requests, and returns the signal for the next ones. */
function cancelRequests() {
  abortController.abort();
  abortController = new AbortController();
  if (!getElement("cancel-inspect").hidden) setMessage("status", "Cancelled.");
  getElement("cancel-inspect").hidden = true;
  return abortController.signal;
}

async function requestAnswer(side, signal) {
  const id = `${side}-answer`;
  const { prompts } = displayed;
  if (side === "repaired" && prompts.repaired === prompts.typed) {
    return setMessage(id, "The same prompt: nothing was edited.");
  }
  setMessage(id, "Waiting for the model…");
  const timer = setTimeout(
    () => setMessage(id, "The upstream has not answered yet. Keep waiting, or cancel and check that it is running."),
    SLOW_ANSWER_MILLISECONDS,
  );
  try {
    const question = { text: prompts[side], model: getInputValue("model"), upstream_key: getInputValue("upstream-key") };
    setMessage(id, (await postJson("answer", question, signal)).answer);
  } catch (error) {
    setMessage(id, signal.aborted ? "Cancelled." : error.message, { isError: !signal.aborted });
  } finally {
    clearTimeout(timer);
  }
}

function setQuestionPending(isPending) {
  getElement("submit-question").ariaDisabled = isPending; // `disabled` would drop the keyboard focus
  getElement("cancel-question").hidden = !isPending;
}

async function askUpstream() {
  if (getElement("submit-question").ariaDisabled === "true") return;
  const signal = cancelRequests();
  setQuestionPending(true);
  if (!isResultCurrent()) await inspectPrompt(signal);
  if (displayed && !signal.aborted) {
    updateStaleness();
    getElement("answers").hidden = false;
    await Promise.all(Object.keys(displayed.prompts).map((side) => requestAnswer(side, signal)));
  }
  setQuestionPending(false);
}

getElement("inspect").addEventListener("submit", (event) => {
  event.preventDefault();
  inspectPrompt();
});
getElement("prompt").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) inspectPrompt();
});
getElement("prompt").addEventListener("input", updateStaleness);
addClickListener(getElement("cancel-inspect"), cancelRequests);
addCopyListener("copy-repaired", () => displayed.prompts.repaired);
addExampleListeners(inspectPrompt);
if (getElement("ask")) {
  addClickListener(getElement("submit-question"), askUpstream); // Enter in a field clicks it too
  addClickListener(getElement("cancel-question"), cancelRequests);
}
