// Hides what the filters exclude, and shows the chosen tenant's graph. It writes no markup.

/** @type {(selector: string, root?: ParentNode) => HTMLElement[]} */
const all = (selector, root = document) => Array.from(root.querySelectorAll(selector));
/** @type {(list?: string) => string[]} */
const words = (list = "") => list.split(" ");

// Laying out thousands of rows would make typing slow.
const MOST_ROWS = 200;

const form = /** @type {HTMLFormElement} */ (all("#filters")[0]);
const search = /** @type {HTMLInputElement} */ (all("#tenant")[0]);
const kind = /** @type {HTMLSelectElement} */ (all("#kind")[0]);
const tenants = all("tbody tr").map((row) => ({
  row,
  id: row.dataset.tenant ?? "",
  name: row.firstElementChild?.textContent ?? "",
  link: row.querySelector("a"),
}));
const entries = all(".entry").map((article) => ({
  article,
  ids: words(article.dataset.tenants),
  points: all("li", article),
}));

/** @param {(typeof tenants)[number] | undefined} chosen */
function showGraph(chosen) {
  for (const figure of all("figure")) figure.classList.toggle("shown", `#${figure.id}` === chosen?.link?.hash);
  for (const { row } of tenants) row.ariaCurrent = row === chosen?.row ? "true" : null;
  all("#chosen")[0].textContent = chosen?.name ?? "";
}

function filter() {
  const query = search.value.trim().toLowerCase();
  // A whole name means that tenant, and not also those whose names contain it.
  const exact = tenants.filter(({ name }) => name.toLowerCase() === query);
  const named = exact.length > 0 ? exact : tenants.filter(({ name }) => name.toLowerCase().includes(query));
  const ofKind = named.filter(({ row }) => kind.value === "" || row.dataset.kind === kind.value);
  const [namedIds, listed] = [named, ofKind].map((some) => new Set(some.map(({ id }) => id)));
  const ofKindIds = new Set(listed);

  for (const { article, ids, points } of entries) {
    const own = ids.filter((id) => namedIds.has(id));
    const isWhole = own.some((id) => ofKindIds.has(id));
    for (const point of points) point.hidden = !isWhole && !words(point.dataset.kinds).includes(kind.value);
    article.hidden = own.length === 0 || points.every((point) => point.hidden);
    if (!article.hidden && !isWhole) for (const id of own) listed.add(id);
  }
  let rows = 0;
  for (const { row, id } of tenants) row.hidden = !listed.has(id) || ++rows > MOST_ROWS;

  const shown = entries.filter(({ article }) => !article.hidden).length;
  const counts = `${shown} of ${entries.length} entries, ${rows} of ${tenants.length} tenants`;
  all("#shown")[0].textContent = rows > MOST_ROWS ? `${counts} (the first ${MOST_ROWS} are listed)` : counts;
  showGraph(tenants.find(({ row, link }) => link && !row.hidden));
}

for (const tenant of tenants) tenant.link?.addEventListener("click", () => showGraph(tenant));
form.addEventListener("input", filter);
form.addEventListener("change", filter);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", () => {
  search.value = kind.value = "";
  filter();
});
form.hidden = false;
filter();
