"use strict";

// Filters the table of edits by text and by risk.
const filters = document.getElementById("filters");
const textFilter = document.getElementById("text-filter");
const riskFilter = document.getElementById("risk-filter");
const showAllButton = document.getElementById("show-all");
let rowLimit = 25;
const rows = [...document.querySelectorAll("#edits tbody tr")].map((element) => {
  const [before, original, replacement, after] = [...element.querySelector(".text").children].map(
    (part) => part.textContent.toLowerCase(),
  );
  return { element, texts: [before + original + after, before + replacement + after] };
});

function applyFilters() {
  const query = textFilter.value.trim().toLowerCase();
  let rowCount = 0;
  let editCount = 0;
  for (const { element, texts } of rows) {
    const hasRisk = !riskFilter.value || element.dataset.risk === riskFilter.value;
    const isMatch = hasRisk && texts.some((text) => text.includes(query));
    if (isMatch) {
      rowCount += 1;
      editCount += Number(element.dataset.count);
    }
    element.hidden = !isMatch || rowCount > rowLimit;
  }
  document.getElementById("match-count").textContent = `Matching edits: ${editCount.toLocaleString("en")}`;
  showAllButton.textContent = `Show all ${rowCount.toLocaleString("en")} rows`;
  showAllButton.hidden = rowCount <= rowLimit;
}

filters.addEventListener("input", applyFilters);
showAllButton.addEventListener("click", () => {
  rowLimit = Infinity;
  applyFilters();
});
filters.hidden = false;
applyFilters();
