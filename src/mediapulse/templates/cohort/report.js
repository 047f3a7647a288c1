// Teams' text goes in through textContent alone, so none of it is ever read as markup.
const data = JSON.parse(document.getElementById("data").textContent);
const dialog = document.querySelector("dialog");
const search = document.getElementById("search");
const columns = [...document.querySelectorAll("#map th.step")].map((cell) => cell.dataset.step);

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function show(team, wanted) {
  let target;
  const steps = team.steps.map((number) => {
    const [id, title, state, points, most, message] = data.verdicts[number];
    const [mark, label] = data.states[state];
    const summary = element("summary", "", element("span", `mark ${state}`, mark), ` ${id} `,
      element("span", "dim", title), element("span", "right dim", `${label} · ${points} / ${most}`));
    const step = element("details", message ? "" : "bare", summary, message && element("pre", "", message));
    step.open = wanted ? id === wanted : state === "failed" || state === "error";
    if (id === wanted) target = step;
    return step;
  });
  document.getElementById("feedback").replaceChildren(
    element("h2", "", team.name, element("span", "dim", ` ${team.score}`)), element("p", "dim", team.about),
    ...team.notes.map((note) => element("pre", "", note)), ...steps);
  dialog.showModal();
  dialog.scrollTop = 0;
  target?.scrollIntoView({ block: "nearest" });
}

function stepOf(target) {
  const cell = target.closest("#map tbody td");
  return cell ? columns[cell.cellIndex - 2] : target.closest("[data-step]")?.dataset.step;
}

document.addEventListener("click", (event) => {
  const owner = event.target.closest("[data-team]");
  if (event.target === dialog && event.offsetX * (dialog.offsetWidth - event.offsetX) < 0) dialog.close();
  if (!owner) return;
  event.preventDefault();
  show(data.teams[owner.dataset.team], stepOf(event.target));
});

document.addEventListener("mouseover", ({ target }) => {
  if (target.matches("#map tbody td[class]")) target.title = `${stepOf(target)}: ${data.states[target.className][1]}`;
});

function filter() {
  const wanted = search.value.trim().toLowerCase();
  for (const row of document.querySelectorAll("tr[data-team]")) {
    const team = data.teams[row.dataset.team];
    row.hidden = !`${team.name} ${team.about}`.toLowerCase().includes(wanted);
  }
}
search.addEventListener("input", filter);

// A page opened from a file cannot ask whether it has changed. So it reloads, and keeps the reader's place.
const boxes = [document.scrollingElement, ...document.querySelectorAll(".scroll")];
if (history.state) {
  search.value = history.state.search;
  filter();
  history.state.places.forEach((place, n) => boxes[n]?.scrollTo(...place));
}
if ("live" in document.body.dataset) {
  let touched = 0;
  for (const kind of ["keydown", "pointerdown", "wheel"]) addEventListener(kind, () => (touched = Date.now()), true);
  setInterval(() => {
    if (dialog.open || Date.now() - touched < 5000) return;
    history.replaceState({ search: search.value, places: boxes.map((box) => [box.scrollLeft, box.scrollTop]) }, "");
    location.reload();
  }, 5000);
}
