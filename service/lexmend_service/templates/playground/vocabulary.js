// The words that the user keeps. They exist only in this page, and are sent with each request.

/** A vocabulary splits an entry at any other character, and its file format rejects some of them. */
const VOCABULARY_ENTRY = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}'’ ]*$/u;

class Vocabulary {
  #entries = new Set();
  #onChange;

  constructor(onChange) {
    this.#onChange = onChange;
    const formatFile = () => this.entries.map((entry) => `${entry}\n`).join("");
    addCopyListener("copy-vocabulary", formatFile);
    addClickListener(getElement("download-vocabulary"), () => downloadText("vocabulary.txt", formatFile()));
  }

  get entries() {
    return [...this.#entries];
  }

  /** Returns a button that adds the word of `finding`, or no button if the word cannot be an entry. */
  createActions({ word, kind }) {
    const isValid = kind !== "numeral" && word.length <= CONFIG.maxEntryChars && VOCABULARY_ENTRY.test(word);
    if (!isValid || this.#entries.has(word)) return [];
    return [this.#createButton("Keep this word", `Keep this word: ${word}`, () => this.#entries.add(word))];
  }

  #createButton(textContent, ariaLabel, changeEntries) {
    const button = createElement("button", { type: "button", textContent, ariaLabel });
    addClickListener(button, () => {
      changeEntries();
      this.#renderEntries();
      // The button is about to be removed, which would reset the keyboard's position to the top.
      getElement(this.#entries.size ? "vocabulary" : "findings").focus({ preventScroll: true });
      this.#onChange();
    });
    return button;
  }

  #renderEntries() {
    const items = this.entries.map((entry) =>
      createElement("li", {}, [this.#createButton(entry, `Remove ${entry}`, () => this.#entries.delete(entry))]),
    );
    getElement("vocabulary-entries").replaceChildren(...items);
    getElement("vocabulary").hidden = !items.length;
  }
}
