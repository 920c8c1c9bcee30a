// Renders a response of /playground/inspect.

const INVISIBLE_RUN = /(\p{Default_Ignorable_Code_Point}+)/u;
const MAX_LISTED_CODE_POINTS = 4;
const MARK_DESCRIPTIONS = {
  unedited: "Possibly mistyped, and not edited. The findings give the reason.",
  disguised: "Written with look-alike letters, invisible characters, leetspeak or similar.",
};

const formatCount = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const formatPercent = (share) => `${(100 * share).toFixed(share > 0 && share < 0.1 ? 1 : 0)}%`;
const formatProbability = (probability) => (probability > 0.99 ? "over 99%" : formatPercent(probability));
const formatCodePoint = (character) => `U+${character.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}`;
const isDisguised = (finding) => finding?.kind === "obfuscation";

function createTaggedSpan(className, tag, children) {
  const span = createElement("span", { className }, children);
  span.dataset.tag = tag;
  return span;
}

/** Returns the nodes for the text of `finding`, with a tag on each run of invisible characters. */
function renderFindingText(text, finding) {
  if (!isDisguised(finding)) return [text];
  return text
    .split(INVISIBLE_RUN)
    .map((part, index) => (index % 2 ? createTaggedSpan("invisible", `${[...part].length} invisible`, [part]) : part));
}

function renderSegment({ text, replacement, finding_index: findingIndex }, findings) {
  const finding = findings[findingIndex];
  const nodes = renderFindingText(text, finding);
  const className = isDisguised(finding) ? "disguised" : "";
  if (replacement !== null) {
    const insertions = replacement ? [createElement("ins", { textContent: replacement })] : [];
    return [createElement("del", { className }, nodes), ...insertions];
  }
  if (!finding) return nodes;
  const title = CONFIG.findingReasons[finding.reason];
  return [createElement("mark", { className: className || "unedited", title }, nodes)];
}

function renderDiff(segments, findings) {
  const diff = getElement("diff");
  let parent = diff;
  diff.replaceChildren();
  for (const segment of segments) {
    const reason = segment.skip_reason;
    if (reason === null) {
      parent = diff;
    } else if (reason !== parent.dataset.tag) {
      parent = diff.appendChild(createTaggedSpan("skipped", reason, []));
      parent.title = CONFIG.skipReasons[reason];
    }
    parent.append(...renderSegment(segment, findings));
  }
}

/** Explains only the marks that the diff contains. */
function renderLegend(skippedSpans) {
  const marks = Object.entries(MARK_DESCRIPTIONS)
    .filter(([className]) => getElement("diff").querySelector(`.${className}`))
    .map(([className, description]) => [className, className, description]);
  const skipReasons = new Set(skippedSpans.map((span) => span.reason));
  const entries = [...marks, ...[...skipReasons].map((reason) => ["skipped", reason, CONFIG.skipReasons[reason]])];
  getElement("legend").replaceChildren(
    ...entries.map(([className, textContent, description]) =>
      createElement("li", {}, [createElement("span", { className, textContent }), ` ${description}`]),
    ),
  );
}

/** A look-alike letter cannot be told from its replacement by eye, so its code point is listed. */
function describeDisguise(word) {
  const codePoints = [...new Set(word.match(/\P{ASCII}/gu))].map(formatCodePoint);
  const ellipsis = codePoints.length > MAX_LISTED_CODE_POINTS ? ", …" : "";
  const list = codePoints.slice(0, MAX_LISTED_CODE_POINTS).join(", ") + ellipsis;
  return list ? `Disguised (${list}).` : "Disguised.";
}

function describeOutcome(finding, edits) {
  const edit = edits.find(({ start, end }) => start < finding.end && finding.start < end);
  const outcome = edit
    ? `${edit.replacement ? "Edited" : "Removed"}, confidence ${formatProbability(edit.confidence)}.`
    : `Not edited. ${CONFIG.findingReasons[finding.reason]}`;
  return isDisguised(finding) ? `${describeDisguise(finding.word)} ${outcome}` : outcome;
}

function renderFindings({ findings, edits }, createActions) {
  const headings = getElement("findings").querySelectorAll("th");
  const rows = findings.map((finding) => {
    const cells = [
      createElement("span", {}, renderFindingText(finding.word, finding)),
      describeOutcome(finding, edits),
      finding.suggestions.join(", ") || "–",
      formatProbability(finding.probability),
      finding.rarity.toFixed(1),
      finding.fragmentation.toFixed(2),
      finding.surprisal?.toFixed(1) ?? "–",
    ].map((content, column) => {
      const cell = createElement("td", { className: headings[column].className || "text" }, [content]);
      cell.dataset.label = headings[column].textContent;
      return cell;
    });
    return createElement("tr", {}, [...cells, createElement("td", {}, createActions(finding))]);
  });
  getElement("findings").querySelector("tbody").replaceChildren(...rows);
  getElement("findings").hidden = !rows.length;
}

function renderTokens(side, tokens) {
  setMessage(`${side}-count`, formatCount(tokens.length, "token"));
  getElement(`${side}-tokens`).replaceChildren(...tokens.map((textContent) => createElement("span", { textContent })));
}

/** `createActions(finding)` returns the buttons for a row of the findings. */
function renderResult({ repair, segments, tokens, restriction }, createActions) {
  setMessage("repaired", repair.text);
  renderDiff(segments, repair.findings);
  renderLegend(repair.skipped);
  renderFindings(repair, createActions);
  for (const [side, sideTokens] of Object.entries(tokens)) renderTokens(side, sideTokens);
  getElement("restriction").hidden = !restriction;
  if (restriction) {
    setMessage("restriction", `The proxy would score this message but not edit it. ${CONFIG.findingReasons[restriction]}`);
  }
}

function summarizeResult({ repair, segments }) {
  const counts = `${formatCount(repair.findings.length, "finding")}, ${formatCount(repair.edits.length, "edit")}`;
  const isChecked = ({ text, skip_reason: skipReason }) => skipReason === null && /\p{L}/u.test(text);
  const sentences = [];
  if (repair.skipped.length && !segments.some(isChecked)) {
    sentences.push(`All of the text was skipped, so none was checked for typos: ${counts}.`);
  } else {
    sentences.push(`About ${formatPercent(repair.score)} of the words are mistyped: ${counts}.`);
    if (repair.skipped.length) sentences.push(`${formatCount(repair.skipped.length, "span")} skipped.`);
  }
  if (repair.obfuscation) sentences.push(`${formatPercent(repair.obfuscation)} of the words are disguised.`);
  return sentences.join(" ");
}
