// DOM helpers. Text from users and models enters the page only as text nodes and attribute values.

const getElement = (id) => document.getElementById(id);
const getInputValue = (id) => getElement(id)?.value.trim() || null;

function createElement(tagName, properties, children = []) {
  const element = Object.assign(document.createElement(tagName), properties);
  element.append(...children);
  return element;
}

function setMessage(id, text, { isError = false } = {}) {
  getElement(id).textContent = text;
  getElement(id).classList.toggle("failed", isError);
}

/** Calls `listener` for a click, but not for the second click of a double click. */
function addClickListener(button, listener) {
  button.addEventListener("click", (event) => {
    event.preventDefault();
    if (event.detail < 2) listener();
  });
}
