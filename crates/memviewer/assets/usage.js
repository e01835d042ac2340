// Spend against the cap, and tokens added to sessions, as totals and by day.

import { get } from "./api.js";
import { card, count, empty, h, hint, svg, table } from "./dom.js";

/** @typedef {{day: string, usd: number, calls: number, brief: number, recall: number, compaction: number}} Day */
/** @typedef {{name: string, key: "usd" | "brief" | "recall" | "compaction"}} Series */

/** @param {number} usd */
const dollars = (usd) => `$${usd.toFixed(2)}`;
/** @param {number} number */
const tokens = (number) => count(Math.round(number), "token");

/** @type {Series[]} */
const INJECTED = [
  { name: "Brief", key: "brief" },
  { name: "Recall and rules", key: "recall" },
  { name: "After compaction", key: "compaction" },
];

/** @type {(days: Day[], key: Exclude<keyof Day, "day">) => number} */
const sum = (days, key) => days.reduce((total, day) => total + day[key], 0);
/** @param {Day[]} days */
const allTokens = (days) => INJECTED.reduce((total, { key }) => total + sum(days, key), 0);

export async function usageView() {
  /** @type {{days: Day[], usd_per_day: number, calls_per_day: number}} */
  const { days, usd_per_day, calls_per_day } = await get("usage");
  /** @type {(figure: (days: Day[]) => string, detail: (days: Day[]) => string) => HTMLElement} */
  const totals = (figure, detail) =>
    h(
      "div",
      { class: "totals" },
      [1, 7, days.length].map((length) => {
        const [name, span] = [length === 1 ? "Today" : `Last ${length} days`, days.slice(-length)];
        return h("div", { class: "inset" }, hint(name), h("strong", {}, figure(span)), hint(detail(span)));
      }),
    );
  const active = days.filter((day) => day.calls > 0 || day.usd > 0 || allTokens([day]) > 0).reverse();
  const headings = ["Day", "Spend", "Model calls", ...INJECTED.map(({ name }) => `${name}, tokens`)];
  return h(
    "div",
    {},
    card(
      "Spend on model calls",
      hint(`In all projects. Calls stop for the day at ${dollars(usd_per_day)} or ${count(calls_per_day, "call")}.`),
      totals(
        (span) => dollars(sum(span, "usd")),
        (span) => count(sum(span, "calls"), "call"),
      ),
      chart(days, [{ name: "Spend", key: "usd" }], dollars, usd_per_day) ??
        empty("Nothing was spent in the last 30 days.", "A model is called after a session ends or is compacted."),
    ),
    card(
      "Tokens added to sessions",
      hint("In all projects. A session's own page shows what it was given."),
      totals(
        (span) => tokens(allTokens(span)),
        (span) => `${tokens(sum(span, "brief"))} in briefs`,
      ),
      chart(days, INJECTED, tokens, null) ??
        empty("Nothing was added in the last 30 days.", "Start a session in Claude Code to see its brief here."),
    ),
    active.length > 0 &&
      card(
        "Day by day",
        table("Usage by day", headings, [...active.map((day) => row(day.day, [day])), row("Total", days)]),
      ),
  );
}

/** @type {(name: string, days: Day[]) => HTMLElement} */
function row(name, days) {
  const counts = [sum(days, "calls"), ...INJECTED.map(({ key }) => sum(days, key))];
  const cells = [dollars(sum(days, "usd")), ...counts.map((number) => number.toLocaleString("en"))];
  return h(
    "tr",
    { class: days.length > 1 && "total" },
    h("th", { scope: "row" }, name),
    cells.map((cell) => h("td", {}, cell)),
  );
}

/**
 * Stacked bars, or null when there is nothing to draw. Sizes are percentages, so the text never scales.
 * @param {Day[]} days
 * @param {Series[]} series
 * @param {(value: number) => string} format
 * @param {number | null} cap
 */
function chart(days, series, format, cap) {
  const highest = Math.max(...days.map((day) => series.reduce((sum, { key }) => sum + day[key], 0)));
  if (highest === 0) return null;
  const [top, width] = [Math.max(highest, cap ?? 0) * 1.15, 100 / days.length];
  const y = (/** @type {number} */ value) => `${100 - (100 * value) / top}%`;
  const bars = days.flatMap((day, at) => {
    let below = 0;
    return series.map(({ name, key }, colour) => {
      below += day[key];
      const shape = {
        x: `${(at + 0.15) * width}%`,
        y: y(below),
        width: `${0.7 * width}%`,
        height: `${(100 * day[key]) / top}%`,
      };
      return svg(
        "rect",
        { ...shape, class: `series-${colour}` },
        svg("title", {}, `${day.day}, ${name}: ${format(day[key])}`),
      );
    });
  });
  const level = cap ?? highest;
  const rule = [
    svg("line", { x1: 0, x2: "100%", y1: y(level), y2: y(level), class: cap === null ? "level" : "level cap" }),
    svg("text", { x: 0, y: y(level), dy: -6 }, cap === null ? format(level) : `Cap ${format(level)}`),
  ];
  const legend =
    series.length > 1 &&
    h(
      "span",
      { class: "legend" },
      series.map(({ name }, colour) => h("span", { class: `series-${colour}` }, name)),
    );
  return h(
    "figure",
    {},
    svg(
      "svg",
      { class: "chart", role: "img", "aria-label": `Bars for ${days.length} days. The highest is ${format(highest)}.` },
      bars,
      rule,
    ),
    h("figcaption", { class: "spread faint" }, h("span", {}, days[0].day), legend, h("span", {}, "today")),
  );
}
