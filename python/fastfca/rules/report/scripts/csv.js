// Downloading the rows of the table as CSV.

// The pattern of `escape_formula` in fastfca/escaping.py. writer.py has already escaped the control characters.
const FORMULA_PATTERN = /^'*\s*(?:[=@\uff1d\uff20\uff0b\uff0d]|[-+](?![\d.]*$))/;
// Without a byte order mark, Excel does not decode the file as UTF-8.
const BYTE_ORDER_MARK = "\ufeff";
// The browser reads the blob asynchronously, so its URL must outlive the click.
const BLOB_LIFETIME_MS = 60_000;

function formatCsvCell(value) {
  if (value === null) {
    return "";
  }
  if (typeof value !== "string") {
    return String(value).replace("Infinity", "inf");
  }
  const text = FORMULA_PATTERN.test(value) ? `'${value}` : value;
  return `"${text.replaceAll('"', '""')}"`;
}

/** Return the columns of the table with unformatted values, and then the item ids if the names are labels. */
function buildCsvColumns() {
  const valueColumns = [];
  const idColumns = [];
  for (const column of columns) {
    const { key, getItems } = column;
    if (getItems) {
      valueColumns.push({ key, getValue: (rule) => formatItemset(getItems(rule)) });
      idColumns.push({ key: `${key}_id`, getValue: (rule) => formatItemset(getItems(rule), report.itemIds) });
    } else {
      valueColumns.push(column);
    }
  }
  if (report.itemLabels === null) {
    return valueColumns;
  }
  return [...valueColumns, ...idColumns];
}

function buildCsv(view) {
  const csvColumns = buildCsvColumns();
  const lines = [csvColumns.map(({ key }) => formatCsvCell(key)).join(",")];
  for (const rule of view.rules) {
    const cells = csvColumns.map((column) => formatCsvCell(column.getValue(rule, view)));
    lines.push(cells.join(","));
  }
  return `${BYTE_ORDER_MARK}${lines.join("\r\n")}\r\n`;
}

/** Download the rows of all pages of `view`. A blob needs no request, so the content security policy permits it. */
function downloadCsv(view) {
  const url = URL.createObjectURL(new Blob([buildCsv(view)], { type: "text/csv;charset=utf-8" }));
  const link = document.createElement("a");
  link.href = url;
  link.download = "rules.csv";
  link.click();
  setTimeout(() => URL.revokeObjectURL(url), BLOB_LIFETIME_MS);
}
