// Spend against the cap, and tokens injected, by day.

import { get } from "./api.js";
import { count, empty, h, svg } from "./dom.js";

/** @typedef {{day: string, usd: number, calls: number, brief: number, recall: number, compaction: number}} Day */
/** @typedef {{name: string, key: "usd" | "brief" | "recall" | "compaction"}} Series */

/** @param {number} usd */
const dollars = (usd) => `$${usd.toFixed(2)}`;
/** @param {number} number */
const tokens = (number) => count(Math.round(number), "token");

export async function usageView() {
  /** @type {{days: Day[], usd_per_day: number, calls_per_day: number}} */
  const { days, usd_per_day, calls_per_day } = await get("usage");
  const today = days[days.length - 1];
  /** @type {Series[]} */
  const injected = [
    { name: "Brief", key: "brief" },
    { name: "Recall", key: "recall" },
    { name: "After compaction", key: "compaction" },
  ];
  return h(
    "div",
    {},
    h(
      "section",
      { class: "card" },
      h("h2", {}, "Spend by day"),
      h(
        "p",
        { class: "faint" },
        `All projects. Today: ${dollars(today.usd)} of ${dollars(usd_per_day)}, ${today.calls} of ${calls_per_day} calls.`,
      ),
      chart(days, [{ name: "Spend", key: "usd" }], dollars, usd_per_day) ??
        empty("Nothing was spent in the last 30 days.", "A model is called after a session ends or is compacted."),
    ),
    h(
      "section",
      { class: "card" },
      h("h2", {}, "Tokens injected by day"),
      h("p", { class: "faint" }, `All projects. Today: ${tokens(today.brief + today.recall + today.compaction)}.`),
      chart(days, injected, tokens, null) ??
        empty("Nothing was injected in the last 30 days.", "Start a session in Claude Code to see its brief here."),
    ),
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
