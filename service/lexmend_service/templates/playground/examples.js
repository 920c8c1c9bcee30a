// The example buttons. An example replaces the prompt without losing what the user typed.

/** Unlike an assignment to `value`, this command leaves an entry in the browser's undo history. */
function replacePrompt(text) {
  const input = getElement("prompt");
  input.focus({ preventScroll: true });
  input.select();
  if (!document.execCommand("insertText", false, text)) input.value = text;
  if (matchMedia("(pointer: coarse)").matches) input.blur(); // an on-screen keyboard would cover the result
}

/** A touch screen has no undo shortcut, so a button restores the user's prompt too. */
function addExampleListeners(onChange) {
  const buttons = [...document.querySelectorAll("[data-example]")];
  const examples = new Set(buttons.map((button) => button.dataset.example));
  let savedPrompt = "";

  function loadPrompt(text) {
    const { value } = getElement("prompt");
    if (value.trim() && !examples.has(value)) savedPrompt = value;
    replacePrompt(text);
    getElement("restore-prompt").hidden = !savedPrompt || savedPrompt === text;
    onChange();
  }

  for (const button of buttons) addClickListener(button, () => loadPrompt(button.dataset.example));
  addClickListener(getElement("restore-prompt"), () => loadPrompt(savedPrompt));
}
