// <steward-chart>: draws a `Chart` of files/output/charts.py with Chart.js, for as long as it is in the page.

const LIBRARY = new URL("../vendor/chartjs/chart.umd.min.js", import.meta.url);
const ROW_HEIGHT = 24;
const MOST_DOTS = 40;

const scheme = matchMedia("(prefers-color-scheme: dark)");
let loading;

// A script element, since a failed import() is never tried again.
function library() {
  loading ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: LIBRARY, onload: resolve });
    script.onerror = () => {
      loading = undefined;
      script.remove();
      reject();
    };
    document.head.append(script);
  });
  return loading;
}

class StewardChart extends HTMLElement {
  #drawn;
  #redraw = () => this.#draw();

  connectedCallback() {
    scheme.addEventListener("change", this.#redraw);
    const chart = JSON.parse(this.dataset.chart);
    if (chart.horizontal) {
      const perLabel = chart.stacked ? ROW_HEIGHT : Math.max(ROW_HEIGHT, 10 * chart.series.length + 8);
      this.style.height = `${chart.labels.length * perLabel + 48}px`;
    }
    library().then(this.#redraw, () => {
      this.style.height = "auto";
      this.textContent = `The chart could not be loaded. ${this.ariaLabel}`;
    });
  }

  disconnectedCallback() {
    scheme.removeEventListener("change", this.#redraw);
    this.#drawn?.destroy();
    this.#drawn = undefined;
  }

  #draw() {
    if (!this.isConnected || !window.Chart) return;
    this.#drawn?.destroy();
    const canvas = document.createElement("canvas");
    this.replaceChildren(canvas);
    // A canvas knows neither var() nor light-dark(), so the element works each colour out.
    const colour = (name) => {
      canvas.style.color = `var(--${name})`;
      return getComputedStyle(canvas).color;
    };
    Object.assign(Chart.defaults.font, { family: getComputedStyle(this).fontFamily, size: 11 });
    this.#drawn = new Chart(canvas, configuration(JSON.parse(this.dataset.chart), colour));
  }
}

function configuration(chart, colour) {
  const { kind, horizontal } = chart;
  const byLabel = chart.labels.length > 0 && kind !== "pie";
  return {
    type: kind === "area" ? "line" : kind,
    data: {
      labels: chart.labels.length ? chart.labels : undefined,
      datasets: chart.series.map((series, index) => ({
        label: series.name,
        data: series.points.map(({ x, y }) => (chart.labels.length ? y : { x, y })),
        ...look(chart, series, index, colour),
      })),
    },
    options: {
      animation: false,
      maintainAspectRatio: false,
      indexAxis: horizontal ? "y" : "x",
      interaction: byLabel
        ? { mode: "index", axis: horizontal ? "y" : "x", intersect: false }
        : { mode: "nearest", intersect: kind === "pie" },
      scales: kind === "pie" ? {} : scales(chart, colour),
      // The legend is in the page, where it wraps and can be read out.
      plugins: { legend: { display: false }, tooltip: tooltip(chart, colour) },
    },
  };
}

function look(chart, series, index, colour) {
  const own = colour(`series-${index + 1}`);
  const faded = (alpha) => own.replace("rgb(", "rgba(").replace(")", `, ${alpha})`);
  const { points } = series;
  if (chart.kind === "pie") {
    const slice = (_, at) => colour(chart.has_rest && at === points.length - 1 ? "series-rest" : `series-${at + 1}`);
    return { backgroundColor: points.map(slice), borderColor: colour("surface"), borderWidth: 1.5 };
  }
  if (chart.kind === "bar") return { backgroundColor: own, borderRadius: chart.stacked ? 0 : 2, maxBarThickness: 44 };
  if (chart.kind === "scatter") {
    return { backgroundColor: faded(0.6), borderColor: own, borderWidth: 0.5, pointRadius: points.length > 300 ? 2 : 3.5 };
  }
  // With no dot, a value between two gaps would not be drawn at all.
  const isAlone = (at) => (points[at - 1]?.y ?? null) === null && (points[at + 1]?.y ?? null) === null;
  return {
    borderColor: own,
    borderWidth: points.length > 200 ? 1.25 : 2,
    borderJoinStyle: "round",
    backgroundColor: faded(chart.series.length > 1 ? 0.12 : 0.2),
    fill: chart.kind === "area" && "origin",
    pointBackgroundColor: own,
    pointRadius: points.map((_, at) => (points.length <= MOST_DOTS || isAlone(at) ? 2 : 0)),
    pointHoverRadius: 4,
  };
}

function scales(chart, colour) {
  const [muted, line] = [colour("muted"), colour("line")];
  const axis = (text, ticks, more) => ({
    stacked: chart.stacked,
    title: { display: Boolean(text), text, color: muted },
    ticks: { color: muted, padding: 6, ...ticks },
    grid: { color: line, drawTicks: false },
    border: { display: false },
    ...more,
  });
  const values = axis(
    chart.y_label,
    { maxTicksLimit: 6, maxRotation: 0, precision: chart.whole ? 0 : undefined, callback: numbers(chart.unit) },
    { beginAtZero: chart.kind !== "scatter" },
  );
  const baseline = { grid: { display: false, drawTicks: false }, border: { color: colour("line-strong") } };
  let across;
  if (chart.labels.length) {
    // Only periods are ever this crowded along the bottom, and those can be skipped and stay level.
    const isCrowded = chart.labels.length * (Math.max(...chart.labels.map((label) => label.length)) + 2) > 80;
    const ticks = { autoSkip: !chart.horizontal, autoSkipPadding: 12, maxRotation: chart.kind === "bar" && !isCrowded ? 45 : 0 };
    across = axis(chart.horizontal ? "" : chart.x_label, { ...ticks, callback: shortLabel }, baseline);
  } else if (chart.ticks.length) {
    const words = new Map(chart.ticks);
    across = axis(
      chart.x_label,
      { maxRotation: 0, autoSkipPadding: 12, callback: (place) => words.get(place) },
      {
        ...baseline,
        type: "linear",
        bounds: "data",
        afterBuildTicks: (scale) => (scale.ticks = [...words.keys()].map((value) => ({ value }))),
      },
    );
  } else {
    across = axis(chart.x_label, { maxTicksLimit: 7, maxRotation: 0, callback: numbers("") }, { type: "linear" });
  }
  return chart.horizontal ? { x: values, y: across } : { x: across, y: values };
}

// In English, as the server writes every other figure.
function numbers(unit) {
  return (value, _, ticks) => {
    const notation = ticks.some((tick) => Math.abs(tick.value) >= 100_000) ? "compact" : "standard";
    return value.toLocaleString("en", { notation, maximumSignificantDigits: 12 }) + unit;
  };
}

// The tooltip has all of it.
function shortLabel(index) {
  const letters = [...this.getLabelForValue(index)];
  const most = Math.max(12, Math.floor(this.chart.width / 17));
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : letters.join("");
}

function tooltip(chart, colour) {
  const point = (item) => chart.series[item.datasetIndex].points[item.dataIndex];
  // One row of totals is a series that is named after the chart.
  const named = (item) => (item.dataset.label === chart.title ? "" : `${item.dataset.label}: `);
  const across = chart.kind === "scatter" ? `${chart.x_label}: ` : "";
  return {
    backgroundColor: colour("raised"),
    borderColor: colour("line-strong"),
    borderWidth: 1,
    titleColor: colour("text"),
    bodyColor: colour("text"),
    padding: 8,
    boxWidth: 8,
    boxHeight: 8,
    boxPadding: 4,
    displayColors: chart.series.length > 1,
    filter: (item) => point(item).y !== null,
    callbacks: {
      title: ([item]) => (item ? (across + point(item).label).match(/.{1,36}(\s|$)|.{1,36}/gu) : ""),
      label: (item) => named(item) + point(item).words,
      labelColor: ({ datasetIndex }) => {
        const own = colour(`series-${datasetIndex + 1}`);
        return { backgroundColor: own, borderColor: own };
      },
    },
  };
}

customElements.define("steward-chart", StewardChart);
