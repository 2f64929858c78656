// The network: a graph in three layers, which are the antecedents' items, the rules and the consequents' items.

const NETWORK_RULE_COUNT = 20;
const NETWORK_WIDTH = 1100;
const NODE_SPACING = 26;
const RULE_X = NETWORK_WIDTH / 2;
const RULE_RADIUS = 12;
const LAYOUT_ITERATION_COUNT = 8;
// A longer name does not fit beside the graph, nor a larger rank in its circle.
const MAX_NAME_LENGTH = 38;
const MAX_DISPLAYED_RANK = 999;
const ITEM_LAYERS = [
  { name: "antecedent", getItems: getAntecedent, x: 340, labelOffset: -8, textAnchor: "end" },
  { name: "consequent", getItems: getConsequent, x: 760, labelOffset: 8, textAnchor: "start" },
];

function computeMean(values) {
  return values.reduce((sum, value) => sum + value) / values.length;
}

/** Return a map from each node to its y coordinate, with the nodes evenly spaced in the given order. */
function spaceNodes(nodes, height) {
  return new Map(nodes.map((node, index) => [node, (height * (index + 0.5)) / nodes.length]));
}

/** Return new y coordinates for a layer, with its nodes sorted by the mean y coordinate of their neighbors. */
function reorderLayer(positions, height, listNeighborPositions) {
  const nodes = [...positions.keys()];
  const barycenters = new Map(nodes.map((node) => [node, computeMean(listNeighborPositions(node))]));
  nodes.sort((first, second) => barycenters.get(first) - barycenters.get(second));
  return spaceNodes(nodes, height);
}

/** Position the nodes by the barycenter heuristic, which reduces edge crossings. */
function computeLayout(rules) {
  const layerItems = ITEM_LAYERS.map((layer) => [...new Set(rules.flatMap(layer.getItems))]);
  const height = NODE_SPACING * Math.max(1, rules.length, ...layerItems.map((items) => items.length));
  const layers = ITEM_LAYERS.map((layer, index) => ({ ...layer, positions: spaceNodes(layerItems[index], height) }));
  let rulePositions = spaceNodes(rules, height);
  for (let iteration = 0; iteration < LAYOUT_ITERATION_COUNT; iteration++) {
    rulePositions = reorderLayer(rulePositions, height, (rule) =>
      layers.flatMap((layer) => layer.getItems(rule).map((item) => layer.positions.get(item))),
    );
    for (const layer of layers) {
      layer.positions = reorderLayer(layer.positions, height, (item) => {
        const adjacentRules = rules.filter((rule) => layer.getItems(rule).includes(item));
        return adjacentRules.map((rule) => rulePositions.get(rule));
      });
    }
  }
  return { height, layers, rulePositions };
}

function truncateName(name) {
  const characters = [...name];
  if (characters.length <= MAX_NAME_LENGTH) {
    return name;
  }
  return `${characters.slice(0, MAX_NAME_LENGTH - 1).join("")}…`;
}

function drawEdges(svg, layer, rulePositions) {
  const controlX = (layer.x + RULE_X) / 2;
  for (const [rule, ruleY] of rulePositions) {
    for (const item of layer.getItems(rule)) {
      const itemY = layer.positions.get(item);
      const curve = `M${layer.x},${itemY} C${controlX},${itemY} ${controlX},${ruleY} ${RULE_X},${ruleY}`;
      appendElement(svg, "path", { class: layer.name, d: curve });
    }
  }
}

function drawItemNodes(svg, layer, onSelectItem) {
  for (const [item, y] of layer.positions) {
    const attributes = { class: "item", x: layer.x + layer.labelOffset, y, "text-anchor": layer.textAnchor };
    const label = appendElement(svg, "text", attributes, truncateName(itemNames[item]));
    appendElement(label, "title", {}, itemNames[item]);
    label.addEventListener("click", () => onSelectItem(item));
  }
}

function drawRuleNodes(svg, view, rulePositions) {
  for (const [rule, y] of rulePositions) {
    const circle = appendElement(svg, "circle", { cx: RULE_X, cy: y, r: RULE_RADIUS });
    circle.classList.toggle("significant", isSignificant(rule));
    appendElement(circle, "title", {}, describeRule(rule));
    const rank = getRank(rule, view);
    if (rank <= MAX_DISPLAYED_RANK) {
      appendElement(svg, "text", { class: "rank", x: RULE_X, y }, rank);
    }
  }
}

function drawNetwork(view, pageRules, onSelectItem) {
  const { height, layers, rulePositions } = computeLayout(pageRules.slice(0, NETWORK_RULE_COUNT));
  const svg = getElement("network");
  svg.replaceChildren();
  svg.setAttribute("viewBox", `0 0 ${NETWORK_WIDTH} ${height}`);
  for (const layer of layers) {
    drawEdges(svg, layer, rulePositions);
    drawItemNodes(svg, layer, onSelectItem);
  }
  drawRuleNodes(svg, view, rulePositions);
}
