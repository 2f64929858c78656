// The scatter plot of support against confidence. It is a canvas, since it can have 200,000 points.

const PLOT_MARGIN = { left: 70, right: 20, top: 14, bottom: 48 };
const PLOT_COLORS = {
  label: "#5d6b7a",
  grid: "#e6ebf0",
  significant: "#2b6cb0",
  notSignificant: "#9aa5b1",
  highlight: "#dd6b20",
  outline: "#fff",
};
const CONFIDENCE_TICKS = [0, 0.25, 0.5, 0.75, 1];
const SUPPORT_TICK_MANTISSAS = [1, 2, 5];
// The factor by which the logarithmic support axis extends beyond the data.
const SUPPORT_PADDING = 1.15;
// An axis whose ends have this ratio contains at least one tick.
const MIN_SUPPORT_RATIO = 3;
const POINT_SIZE = 3;
const HIGHLIGHT_RADIUS = 5;
const HOVER_RADIUS = 7;
// With more points than this, they are more transparent, so that their density stays visible.
const DENSE_POINT_COUNT = 5000;
const DENSE_OPACITY = 0.25;
const SPARSE_OPACITY = 0.55;

/** Return the range of the support axis. It covers all rules, so that it does not change with the filters. */
function computeSupportRange() {
  const minCount = measures.count.reduce((first, second) => Math.min(first, second), report.basketCount);
  const maxCount = measures.count.reduce((first, second) => Math.max(first, second), 0);
  const min = minCount / report.basketCount / SUPPORT_PADDING;
  const max = Math.max(maxCount / report.basketCount, min * MIN_SUPPORT_RATIO) * SUPPORT_PADDING;
  return { min, max };
}

const supportRange = computeSupportRange();

function listSupportTicks() {
  const ticks = [];
  for (let exponent = Math.floor(Math.log10(supportRange.min)); exponent <= 0; exponent++) {
    ticks.push(...SUPPORT_TICK_MANTISSAS.map((mantissa) => mantissa * 10 ** exponent));
  }
  return ticks.filter((tick) => tick >= supportRange.min && tick <= Math.min(supportRange.max, 1));
}

/** Return the bounds of the plot area, and the functions from values to CSS pixels. */
function buildScales(canvas) {
  const left = PLOT_MARGIN.left;
  const right = canvas.clientWidth - PLOT_MARGIN.right;
  const top = PLOT_MARGIN.top;
  const bottom = canvas.clientHeight - PLOT_MARGIN.bottom;
  const logRange = Math.log(supportRange.max / supportRange.min);
  const toX = (support) => left + ((right - left) * Math.log(support / supportRange.min)) / logRange;
  const toY = (confidence) => bottom - (bottom - top) * confidence;
  const locateRule = (rule) => ({ x: toX(getSupport(rule)), y: toY(measures.confidence[rule]) });
  return { left, right, top, bottom, toX, toY, locateRule };
}

function drawLabel(context, text, x, y, alignment) {
  context.fillStyle = PLOT_COLORS.label;
  context.textAlign = alignment;
  context.fillText(text, x, y);
}

function drawGridLine(context, x, y, width, height) {
  context.fillStyle = PLOT_COLORS.grid;
  context.fillRect(x, y, width, height);
}

function drawAxes(context, { left, right, top, bottom, toX, toY }) {
  context.font = "13px system-ui, sans-serif";
  context.textBaseline = "middle";
  for (const confidence of CONFIDENCE_TICKS) {
    drawGridLine(context, left, toY(confidence), right - left, 1);
    drawLabel(context, formatPercent(confidence), left - 8, toY(confidence), "right");
  }
  for (const support of listSupportTicks()) {
    drawGridLine(context, toX(support), top, 1, bottom - top);
    drawLabel(context, formatPercent(support), toX(support), bottom + 14, "center");
  }
  drawLabel(context, `Share of all ${terms.record}s (support)`, (left + right) / 2, bottom + 36, "center");
  context.save();
  context.translate(10, (top + bottom) / 2);
  context.rotate(-Math.PI / 2);
  drawLabel(context, "How often (confidence)", 0, 0, "center");
  context.restore();
}

function drawPoints(context, scales, rules, color) {
  context.fillStyle = color;
  for (const rule of rules) {
    const { x, y } = scales.locateRule(rule);
    context.fillRect(x - POINT_SIZE / 2, y - POINT_SIZE / 2, POINT_SIZE, POINT_SIZE);
  }
}

function drawHighlights(context, scales, rules) {
  context.fillStyle = PLOT_COLORS.highlight;
  context.strokeStyle = PLOT_COLORS.outline;
  for (const rule of rules) {
    const { x, y } = scales.locateRule(rule);
    context.beginPath();
    context.arc(x, y, HIGHLIGHT_RADIUS, 0, 2 * Math.PI);
    context.fill();
    context.stroke();
  }
}

function drawPlot(rules, highlightedRules) {
  const canvas = getElement("plot");
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  const scales = buildScales(canvas);
  drawAxes(context, scales);

  context.globalAlpha = rules.length > DENSE_POINT_COUNT ? DENSE_OPACITY : SPARSE_OPACITY;
  const otherRules = rules.filter((rule) => !isSignificant(rule));
  drawPoints(context, scales, otherRules, PLOT_COLORS.notSignificant);
  drawPoints(context, scales, rules.filter(isSignificant), PLOT_COLORS.significant);
  context.globalAlpha = 1;
  drawHighlights(context, scales, highlightedRules);
}

/** Return the rule whose point is nearest to (`x`, `y`) and within `HOVER_RADIUS`, or null. */
function findNearestRule(rules, x, y) {
  const scales = buildScales(getElement("plot"));
  let nearestRule = null;
  let minDistance = HOVER_RADIUS;
  for (const rule of rules) {
    const point = scales.locateRule(rule);
    const distance = Math.hypot(point.x - x, point.y - y);
    if (distance < minDistance) {
      nearestRule = rule;
      minDistance = distance;
    }
  }
  return nearestRule;
}
