// The entry point: the page's state and its event handlers.

const settings = {
  topOnly: true,
  significantOnly: false,
  query: "",
  hiddenItems: new Set(),
  sortColumn: columns[0],
  isDescending: false,
};
let currentView = null;
let currentPageIndex = 0;

function renderControls() {
  getElement("top").setAttribute("aria-pressed", settings.topOnly);
  getElement("all").setAttribute("aria-pressed", !settings.topOnly);
  getElement("significant-only").checked = settings.significantOnly;
  // Assigning the value while the reader types would end the composition of an input method.
  if (getElement("search").value !== settings.query) {
    getElement("search").value = settings.query;
  }
  const rowCount = currentView.rules.length;
  getElement("download").textContent = `Download ${formatCount(rowCount, "rule")} (CSV)`;
  getElement("download").disabled = rowCount === 0;
}

function renderExample(pageRules) {
  let example = "";
  if (pageRules.length > 0) {
    example = `How to read the first rule. ${describeRule(pageRules[0])}`;
  }
  getElement("example").textContent = example;
}

function renderPlot() {
  drawPlot(currentView.matchingRules, getPageRules(currentView, currentPageIndex));
}

function showPage(pageIndex) {
  currentPageIndex = pageIndex;
  const pageRules = getPageRules(currentView, pageIndex);
  renderRows(currentView, pageRules, hideItem);
  renderPagination(currentView.rules.length, pageIndex);
  renderExample(pageRules);
  renderPlot();
  drawNetwork(currentView, pageRules, (item) => searchRules(itemNames[item]));
}

function updateSettings(changes = {}) {
  Object.assign(settings, changes);
  currentView = buildView(settings);
  renderControls();
  renderSortOrder(settings);
  renderHiddenItems(settings.hiddenItems, restoreItem);
  showPage(0);
}

function searchRules(query) {
  // A search covers all rules, since the top rules omit most items.
  const topOnly = settings.topOnly && query.trim() === "";
  updateSettings({ query, topOnly });
}

function sortByColumn(column) {
  let isDescending = !column.sortsAscendingFirst;
  if (column === settings.sortColumn) {
    isDescending = !settings.isDescending;
  }
  updateSettings({ sortColumn: column, isDescending });
}

function hideItem(item) {
  settings.hiddenItems.add(item);
  updateSettings();
  // The focused button was removed with its row. The focus moves to the button that undoes the action.
  getElement("hidden-items").lastElementChild.focus({ preventScroll: true });
}

function restoreItem(item) {
  settings.hiddenItems.delete(item);
  updateSettings();
}

function describeHoveredRule({ offsetX, offsetY }) {
  // Highlighted points are drawn over the others, so they take precedence.
  const highlightedRule = findNearestRule(getPageRules(currentView, currentPageIndex), offsetX, offsetY);
  const rule = highlightedRule ?? findNearestRule(currentView.matchingRules, offsetX, offsetY);
  if (rule !== null) {
    getElement("hovered-rule").textContent = describeRule(rule);
  }
}

function addEventListeners() {
  const listen = (id, eventType, handler) => getElement(id).addEventListener(eventType, handler);
  listen("top", "click", () => updateSettings({ topOnly: true, query: "" }));
  listen("all", "click", () => updateSettings({ topOnly: false }));
  listen("significant-only", "change", (event) => updateSettings({ significantOnly: event.target.checked }));
  listen("search", "input", (event) => searchRules(event.target.value));
  listen("restore-all", "click", () => updateSettings({ hiddenItems: new Set() }));
  listen("previous", "click", () => showPage(currentPageIndex - 1));
  listen("next", "click", () => showPage(currentPageIndex + 1));
  listen("download", "click", () => downloadCsv(currentView));
  listen("plot", "pointermove", describeHoveredRule);
  window.addEventListener("resize", renderPlot);
}

function initializePage() {
  renderTerms();
  renderSummary();
  renderGlossary();
  renderHeadings(sortByColumn);
  getElement("significant-only").disabled = !report.significantCount;
  getElement("significance-legend").hidden = !hasSignificance;
  addEventListeners();
  updateSettings();
}

initializePage();
