// The table of rules, its pagination, and the list of hidden items.

function getCellClass(column) {
  if (column === SIGNIFICANCE_COLUMN) {
    return "number significant";
  }
  return column.getItems ? "itemset" : "number";
}

function renderHeadings(onSort) {
  for (const column of columns) {
    const attributes = { id: `heading-${column.key}`, scope: "col", class: getCellClass(column) };
    const heading = appendElement(getElement("headings"), "th", attributes);
    heading.title = column.description ?? "";
    const button = appendElement(heading, "button", { id: `sort-${column.key}` }, column.title);
    button.addEventListener("click", () => onSort(column));
    if (column.subtitle !== undefined) {
      appendElement(heading, "small", {}, column.subtitle);
    }
  }
}

function renderSortOrder(settings) {
  const direction = settings.isDescending ? "descending" : "ascending";
  for (const column of columns) {
    const sortOrder = column === settings.sortColumn ? direction : "none";
    getElement(`heading-${column.key}`).setAttribute("aria-sort", sortOrder);
  }
}

function renderItemset(cell, items, onHideItem) {
  items.forEach((item, index) => {
    let text = itemNames[item];
    if (index > 0) {
      // The separator is inside the item's element, so that it never wraps onto a line of its own.
      cell.append(" ");
      text = `${ITEM_SEPARATOR.trimStart()}${text}`;
    }
    const name = appendElement(cell, "span", { class: "item" }, text);
    const label = `Hide the rules with ${itemNames[item]}`;
    // The style sheet draws the button's icon, so that copied cells contain only the names.
    const button = appendElement(name, "button", { class: "hide-item", title: label, "aria-label": label });
    button.addEventListener("click", () => onHideItem(item));
  });
}

function renderRows(view, pageRules, onHideItem) {
  const body = getElement("rows");
  body.replaceChildren();
  for (const rule of pageRules) {
    const row = appendElement(body, "tr", { title: describeRule(rule) });
    row.classList.toggle("not-significant", hasSignificance && !isSignificant(rule));
    for (const column of columns) {
      const cell = appendElement(row, "td", { class: getCellClass(column) });
      if (column.getItems) {
        renderItemset(cell, column.getItems(rule), onHideItem);
      } else {
        cell.textContent = column.format(column.getValue(rule, view));
      }
    }
  }
}

function renderPagination(rowCount, pageIndex) {
  const start = pageIndex * PAGE_SIZE;
  const end = Math.min(start + PAGE_SIZE, rowCount);
  let status = `${formatInteger(start + 1)}–${formatInteger(end)} of ${formatInteger(rowCount)}`;
  if (rowCount === 0) {
    status = allRules.length === 0 ? "No rules" : "No rules match";
  }
  getElement("status").textContent = status;
  getElement("previous").disabled = start === 0;
  getElement("next").disabled = end === rowCount;
}

function renderHiddenItems(hiddenItems, onRestoreItem) {
  getElement("hidden-panel").hidden = hiddenItems.size === 0;
  const list = getElement("hidden-items");
  list.replaceChildren();
  for (const item of hiddenItems) {
    const label = `Restore the rules with ${itemNames[item]}`;
    const button = appendElement(list, "button", { title: label, "aria-label": label }, itemNames[item]);
    button.addEventListener("click", () => onRestoreItem(item));
  }
}
