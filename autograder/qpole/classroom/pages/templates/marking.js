const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const places = data.questions.flatMap((question) =>
  question.answers.map((answer) => ({ question, answer })),
);
const COMMENT_KEYS = [..."qwertyuiop"];
const store = new Store([data.file.course, data.file.assignment, data.desk], () => {
  notify("This browser is not keeping your work. Use “Save marks” before you close the tab.");
});
let question, answer, lastGiven;
let at = 0;

const marker = () => store.get("marker") ?? data.marker;
const shown = (number) => String(Math.round(number * 100) / 100);
const isMarked = (one) => (store.get(one.id) ? !!store.get(one.id).at : one.was.score !== null);
const isUnsaved = () => store.get("unsaved") === true;
const linesOf = (text) => text.split("\n").filter((line) => line.trim());
const pointsFor = (ticks) => {
  const items = question.rubric.filter((item) => ticks.includes(item.id));
  const sum = items.reduce((total, item) => total + item.points, 0);
  return Math.min(Math.round(sum * 1e6) / 1e6, question.points);
};

function notify(text) {
  $("notice").textContent = text;
  $("notice").hidden = !text;
}

/** The mark on the answer in view: the marker's own, or else what the gradebook had. */
function current() {
  const own = store.get(answer.id);
  if (own) return { ...own, score: (own.score * question.points) / own.out_of };
  const { score, comment } = answer.was;
  const typed = score !== null && score !== pointsFor(answer.ticks);
  return { score: score ?? 0, ticks: answer.ticks, typed, comment };
}

/** Store a change. It is a draft, with no time, until the answer is first confirmed. */
function change(fields, confirmed = isMarked(answer)) {
  const mark = { ...current(), ...fields };
  store.set(answer.id, {
    ...mark,
    id: answer.id,
    question: question.key,
    answer: answer.digest,
    who: answer.who,
    was: answer.was,
    score: Math.min(mark.typed ? mark.score : pointsFor(mark.ticks), question.points),
    out_of: question.points,
    by: marker(),
    at: confirmed ? new Date().toISOString() : null,
  });
  if (confirmed) store.set("unsaved", true);
  drawMark();
}

function toggleItem(item) {
  const { ticks } = current();
  const others = ticks.filter((id) => id !== item.id);
  change({ ticks: ticks.includes(item.id) ? others : [...ticks, item.id], typed: false });
}

function toggleComment(line) {
  const lines = linesOf(current().comment);
  const others = lines.filter((other) => other !== line);
  change({ comment: (lines.includes(line) ? others : [...lines, line]).join("\n") });
}

function typeScore() {
  const text = $("score").value.normalize("NFKC").trim().replace(",", ".");
  const isValid = /^(\d+\.?\d*|\.\d+)?$/.test(text) && Number(text) <= question.points;
  $("score").setCustomValidity(isValid ? "" : `Type a number from 0 to ${question.points}.`);
  if (isValid) change({ score: Number(text), typed: text !== "" });
}

/** Comments keep the order in which they were first used, so that their keys stay the same. */
function bank() {
  const given = question.answers.flatMap((one) => linesOf(one.was.comment));
  return [...new Set([...given, ...(store.get(`bank ${question.key}`) ?? [])])];
}

function confirmAndGoOn(fields) {
  if (!fields && !$("score").reportValidity()) return;
  if (!fields && !question.rubric.length && !current().typed && !isMarked(answer)) {
    return $("score").focus(); // with nothing to tick, an empty box does not mean zero
  }
  if (fields || store.get(answer.id) || !isMarked(answer)) change(fields, true);
  const { score, ticks, typed, comment } = current();
  lastGiven = { key: question.key, mark: { score, ticks, typed, comment } };
  store.set(`bank ${question.key}`, [...new Set([...bank(), ...linesOf(comment)])]);
  const next = nextUnmarked(at + 1);
  if (next !== undefined) return goTo(next);
  goTo(at);
  $("finished").showModal();
}

function nextUnmarked(from) {
  const order = places.map((_, step) => (from + step) % places.length);
  return order.find((place) => !isMarked(places[place].answer));
}

function goTo(place) {
  at = Math.max(0, Math.min(place, places.length - 1));
  ({ question, answer } = places[at]);
  store.set("place", answer.id);
  $("prompt").innerHTML = question.prompt;
  $("model").innerHTML = question.model || "<p>There is none.</p>";
  $("notes").innerHTML = question.notes;
  $("answer").innerHTML = answer.html;
  $("exhibits").innerHTML = answer.exhibits.map((name) => data.exhibits[name]).join("");
  $("flags").replaceChildren(...answer.flags.map((text) => element("p", { textContent: text })));
  $("place").textContent = `${question.answers.indexOf(answer) + 1} of ${question.answers.length}`;
  $("out-of").textContent = `of ${shown(question.points)}`;
  $("work").scrollTop = 0;
  fitGuide();
  document.activeElement.blur();
  drawMark();
  if (!question.rubric.length && !isMarked(answer)) $("score").select();
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function toggle(key, isOn, onclick, ...children) {
  const keys = key ? [element("kbd", { textContent: key.toUpperCase() })] : [];
  const button = element("button", { onclick }, ...keys, ...children);
  button.dataset.key = key ?? "";
  button.setAttribute("aria-pressed", isOn);
  return button;
}

function drawMark() {
  const { score, ticks, typed, comment } = current();
  const items = question.rubric.map((item, n) =>
    toggle(
      "1234567890"[n],
      ticks.includes(item.id),
      () => toggleItem(item),
      element("span", { innerHTML: item.html }),
      element("b", { textContent: `+${shown(item.points)}` }),
    ),
  );
  const comments = bank().map((line, n) =>
    toggle(
      COMMENT_KEYS[n],
      linesOf(comment).includes(line),
      () => toggleComment(line),
      element("span", { textContent: line, title: line }),
    ),
  );
  $("rubric").replaceChildren(...items);
  $("bank").replaceChildren(...comments);
  if (document.activeElement !== $("score")) {
    $("score").value = typed || ticks.length || isMarked(answer) ? shown(score) : "";
    $("score").setCustomValidity("");
  }
  if ($("comment").value !== comment) $("comment").value = comment;
  $("confirm").lastChild.textContent = `Give ${shown(score)} of ${shown(question.points)}, and go on`;
  $("same").disabled = lastGiven?.key !== question.key;
  $("undo").disabled = !store.get(answer.id);
  const count = answer.who.length;
  const whose = answer.names.join(", ") || (count > 1 ? `${count} identical answers` : "Answer");
  const by = store.get(answer.id)?.by ?? answer.by;
  $("whose").textContent = `${whose} · ${isMarked(answer) ? `marked${by && ` by ${by}`}` : "not marked"}`;
  drawProgress();
}

function drawProgress() {
  const left = data.questions.map((one) => one.answers.filter((each) => !isMarked(each)).length);
  const options = data.questions.map((one, n) => new Option(`${one.title} (${left[n]} left)`));
  $("questions").replaceChildren(...options);
  $("questions").selectedIndex = data.questions.indexOf(question);
  const done = places.length - left.reduce((sum, number) => sum + number, 0);
  $("progress").textContent = `${done} of ${places.length} marked`;
  $("marker").textContent = `Marker: ${marker()}`;
  $("save").textContent = isUnsaved() ? "Save marks •" : "Save marks";
  $("save").classList.toggle("due", isUnsaved() && done === places.length);
}

function save() {
  const marks = store.marks().filter((mark) => mark.at);
  const drafts = places.filter((place) => store.get(place.answer.id)?.at === null).length;
  download(`marks-${data.file.assignment}-${marker()}.json`, { ...data.file, drafts, marks });
  store.set("unsaved", false);
  if (drafts) notify(`Saved, without ${drafts} that you began and did not confirm with Enter.`);
  drawProgress();
}

async function openSaved() {
  const [file] = $("file").files;
  const saved = await file.text().then(JSON.parse).catch(() => null);
  $("file").value = "";
  if (Object.entries(data.file).some(([name, value]) => saved?.[name] !== value) || !saved.marks) {
    return notify(`${file.name} does not hold marks for this course's ${data.file.assignment}.`);
  }
  for (const mark of saved.marks) {
    if (mark.at > (store.get(mark.id)?.at ?? "")) store.set(mark.id, mark);
  }
  start();
}

function enlarge(parts) {
  if (!parts.length) return;
  $("zoom").replaceChildren(...parts.map((part) => part.cloneNode(true)));
  $("zoom").showModal();
}

/** A long model answer gets smaller letters, so that it stays on the screen. */
function fitGuide() {
  for (const size of [14, 13, 12]) {
    $("guide").style.fontSize = `${size}px`;
    if ($("guide").scrollHeight <= $("guide").clientHeight) return;
  }
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if ($("zoom").open && event.key.toLowerCase() === "z") return $("zoom").close();
  if (document.querySelector("dialog[open]")) return;
  const { target } = event;
  const key = event.key.toLowerCase();
  if (target.matches("input, textarea")) {
    if (key === "escape") target.blur();
    // A score has no letters, so those keep their meanings, as do arrows in an empty box.
    const isShortcut = /^\p{L}$/u.test(key) || (key.startsWith("arrow") && !target.value);
    if (!(target === $("score") && isShortcut) && (key !== "enter" || event.shiftKey)) return;
  } else if (target.matches("select") || (key === "enter" && target.matches("button"))) {
    return;
  }
  // The digits' keys need Shift on some keyboards.
  const pressed = event.code.match(/^Digit(\d)$/)?.[1] ?? key;
  const buttons = { enter: "confirm", f: "full", d: "same", x: "undo", arrowleft: "previous", arrowright: "next" };
  const field = { s: "score", c: "comment" }[pressed];
  const toggles = [...document.querySelectorAll("[data-key]")];
  const control = $(field ?? buttons[pressed]) ?? toggles.find((one) => one.dataset.key === pressed);
  if (pressed === "z") enlarge([...document.querySelectorAll("#answer img, #exhibits > *")]);
  if (!control) return;
  event.preventDefault();
  if (event.repeat && !pressed.startsWith("arrow")) return; // a held key must not give marks
  if (pressed === "s") return control.select();
  if (field) return control.focus();
  if (pressed !== "enter") target.blur();
  control.click();
}

function askName() {
  $("name").value = marker();
  $("welcome").showModal();
}

function start() {
  // An answer that was marked here, and that more students have since handed in, counts for all.
  for (const { answer: one } of places) {
    const own = store.get(one.id);
    if (own && one.who.some((code) => !own.who.includes(code))) {
      store.set(one.id, { ...own, who: [...new Set([...own.who, ...one.who])] });
    }
  }
  const left = places.findIndex((place) => place.answer.id === store.get("place"));
  goTo(nextUnmarked(Math.max(left, 0)) ?? left);
}

function listen() {
  const everything = () => question.rubric.map((item) => item.id);
  const clicks = {
    confirm: () => confirmAndGoOn(),
    full: () => {
      const typed = pointsFor(everything()) !== question.points;
      confirmAndGoOn({ ticks: everything(), score: question.points, typed });
    },
    same: () => confirmAndGoOn(lastGiven.mark),
    undo: () => (store.delete(answer.id), store.set("unsaved", true), goTo(at)),
    previous: () => goTo(at - 1),
    next: () => goTo(at + 1),
    marker: askName,
    open: () => $("file").click(),
    save,
    "save-now": save,
    zoom: () => $("zoom").close(),
  };
  for (const [id, action] of Object.entries(clicks)) $(id).onclick = action;
  // After a click, Enter must confirm the mark, and not press the same button again.
  document.addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
  $("work").onclick = ({ target }) => enlarge(target.matches("img") ? [target] : []);
  $("score").oninput = typeScore;
  $("comment").oninput = () => change({ comment: $("comment").value });
  $("file").onchange = openSaved;
  $("questions").onchange = () => {
    const chosen = data.questions[$("questions").selectedIndex];
    const first = chosen.answers.find((one) => !isMarked(one)) ?? chosen.answers[0];
    goTo(places.findIndex((place) => place.answer === first));
  };
  $("welcome").onsubmit = () => {
    store.set("marker", $("name").value.trim());
    $("welcome").close(); // at once, so that the very next key marks
    goTo(at);
  };
  $("welcome").onclose = () => marker() || askName();
  document.onkeydown = onKey;
  window.onstorage = (event) => store.read(event.key) && drawMark();
  // A private window seems to keep the marks, and forgets them when it closes. No page can tell.
  window.onbeforeunload = (event) => {
    if (isUnsaved()) event.preventDefault();
  };
}

if (places.length) {
  document.querySelector("main").hidden = false;
  listen();
  start();
  if (!marker()) askName();
} else {
  notify("There is nothing on this page to mark.");
}
