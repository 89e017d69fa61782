// Uploading a file, and saying how to read it.

import { Problem, upload } from "../api.js";
import { h } from "../dom.js";
import { field, form, formError, input, select } from "./form.js";

const YES_NO = [["true", "Yes"], ["false", "No"]];

// The upload's parameters: a label, and either the choices or a hint.
const OPTIONS = {
  separator: ["Separator", ["comma", "semicolon", "tab", "pipe", "space"]],
  decimal: ["Decimal mark", [["point", "Point: 1,234.5"], ["comma", "Comma: 1.234,5"]]],
  dates: ["Dates", [["day_first", "Day first"], ["month_first", "Month first"]]],
  header: ["First row is a header", YES_NO],
  kind: ["The file holds", ["table", "distances", "similarities", "baskets"]],
  format: ["Format", ["csv", "json", "jsonl", "parquet", "arrow", "xlsx"]],
  orient: ["Outer JSON keys name", [["columns", "Columns"], ["index", "Rows"]]],
  match_case: ["Letter case matters", YES_NO],
  keep_totals: ["Keep rows of totals", YES_NO],
  encoding: ["Encoding", "Such as cp1252 or utf-16."],
  skip_rows: ["Lines above the table"],
  skip_footer: ["Lines below the table"],
  sheet: ["Sheet", "Its name, or its number from 0."],
  id_column: ["Id column", "It names the rows."],
  types: ["Column types", "Such as zip:categorical,size:S<M<L."],
  item_separator: ["Item separator", "For a basket in one cell."],
};

/** By dataset id, the {file, options} of this page's uploads, so that a file can be read again in another way. */
export const uploads = new Map();

/** An error about the file itself names the parameter that settles it, as in "add decimal=comma". */
function pointedAtOption(problem) {
  const parameter = problem.message.match(new RegExp(`\\b(${Object.keys(OPTIONS).join("|")})=`))?.[1];
  if (problem.errors.length || !parameter) return problem;
  return new Problem({ detail: problem.message, errors: [{ parameter, detail: problem.message }] });
}

export async function send(file, options = {}) {
  const dataset = await upload(file, options).catch((problem) => Promise.reject(pointedAtOption(problem)));
  uploads.set(dataset.id, { file, options });
  return dataset;
}

/** The options that `first` names stand alone, above the others. Without a `file`, the form asks for one. */
export function readingForm({ file, options = {}, first = [] }, onRead) {
  const chooser = input(null, { type: "file" });
  const controls = Object.entries(OPTIONS).map(([name, [label, more]]) => {
    const hasChoices = Array.isArray(more);
    const control = hasChoices ? select([["", "Automatic"], ...more], options[name]) : input(options[name]);
    return { name, control, field: field(label, control, { pointer: `/${name}`, hint: !hasChoices && more }) };
  });
  const fields = (isFirst) => controls.filter(({ name }) => first.includes(name) === isFirst).map(({ field }) => field);

  async function read() {
    const chosen = file ?? chooser.files[0];
    if (!chosen) throw new Problem({ errors: [{ parameter: "file", detail: "Choose the file again." }] });
    const given = controls.map(({ name, control }) => [name, control.value || undefined]);
    await onRead(await send(chosen, { ...options, ...Object.fromEntries(given) }));
  }

  const others = h(".fields", fields(false));
  return form(".stack", read,
    formError(),
    !file && field("File", chooser, { pointer: "/file" }),
    first.length ? [fields(true), h("details", h("summary", "Other options"), others)] : others,
    h(".row", h("button.primary", "Read again")));
}
