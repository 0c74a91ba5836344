// Objects and relations of the research graph, as the panel and the outline show them.

const GROUP_SIGNS = new Map([
  ["questions_and_concepts", "●"],
  ["views_and_explanations", "◆"],
  ["methods_and_process", "▲"],
  ["results_and_evaluation", "■"],
  ["materials_and_sources", "★"],
]);

const collator = once(() => new Intl.Collator(undefined, { numeric: true }));

/**
 * "Table 2" before "Table 10". A series of tables ("Appendix Table 1", "Table S1") stands where the paper begins it,
 * and the numbers in the text after them all.
 */
function naturally(list) {
  const series = (object) => titleOf(object).replace(/(\d+[a-z]?|\b[IVX]+)$/, "");
  const starts = new Map();
  for (const set of list.filter(({ role, ref }) => role === "observation_set" && ref !== "text")) {
    const start = numbersById().get(set.numbers[0])?.place ?? numbers.length;
    starts.set(series(set), Math.min(starts.get(series(set)) ?? start, start));
  }
  const rank = (object) =>
    object.ref === "text" ? numbers.length + 1 : object.role === "observation_set" ? starts.get(series(object)) : -1;
  return [...list].sort((one, other) => rank(one) - rank(other) || collator().compare(titleOf(one), titleOf(other)));
}

/** Tables that stand in for a main line go by their labels, since floats are often printed out of turn. */
const mainLine = once(() => {
  const line = study.main_line.map((ref) => objects.get(ref));
  const isTables = !study.editorial && line.every(({ role }) => role === "observation_set");
  return (isTables ? naturally(line) : line).map(({ ref }) => ref);
});

const groupSign = (group) => el("span.mark.sign", { "aria-hidden": "true", "data-mark": GROUP_SIGNS.get(group) });
const roleTag = (object) => el(`span.role.${object.group}`, groupSign(object.group), term("role", object.role));
const objectLine = (ref) => el("p.object", objectLink(ref), " ", stateOf(objects.get(ref)));

/** An object's verdict, ending or counts, where it has any. */
function stateOf(object) {
  const verdict = object.role === "claim_assessment" ? object.fields.verdict : evidenceGroups.get(object.ref)?.verdict;
  if (verdict) return chip(verdict);
  if (object.role === "attempt") {
    return el(
      `span.chip.${object.fields.status === "completed" ? "none" : "bad"}`,
      term("status", object.fields.status),
    );
  }
  return ["observation_set", "result_set"].includes(object.role) && tally(countsOf(numbersNamed(object.numbers)));
}

function relationLine(relation) {
  const end = (each) => {
    if (!ownRef(each)) return [each.ref && `${each.ref} · `, t("other_cap", { digest: each.artifact.slice(0, 12) })];
    return [objectLink(each.ref), numbersNamed([each.row]).map((number) => [" ", numberButton(number)])];
  };
  const asserted = !relation.ref.startsWith("implied:") && t("asserted_by", { name: relation.asserted_by });
  return el(
    "div.relation",
    { "data-relation": relation.ref },
    [end(relation.source), " ", el("i", term("relation", relation.role)), " ", end(relation.target)],
    asserted &&
      el(
        "small",
        asserted,
        relation.locators.map((locator) => [" ", pageLink(locator)]),
      ),
  );
}

/** A table or a question may stand in a supplement, which its locators do not say. */
function locatorsOf(object) {
  const { document } = object.role === "consistency_finding" ? (numbersNamed(object.numbers)[0] ?? {}) : object.fields;
  return object.locators.map((locator) => ({ document, ...locator }));
}

/** A finding is signed in English. In another language its check is said in general, before those words. */
function findingText(object) {
  const key = `finding.${object.fields.check}`;
  if (language === "en") return prose(object.title);
  const values = numbersNamed(object.numbers).map((number) => number.printed);
  return [
    t(phrases.has(key) ? key : "finding.other", { first: values[0] ?? "…", all: values.join("、") }),
    el("small", { lang: "en" }, prose(object.title)),
  ];
}

const isEmpty = (value) => value === null || value === "" || (typeof value === "object" && !Object.keys(value).length);

function fieldTree(value) {
  if (typeof value !== "object" || value === null) return prose(String(value));
  if (Array.isArray(value)) return pagedList(".plain", value, fieldTree, 10);
  const list = el("dl.fields");
  const entries = Object.entries(value.toJSON?.() ?? value).filter(([, each]) => !isEmpty(each));
  return [list, pageInto(list, entries, ([name, each]) => [el("dt", name), el("dd", fieldTree(each))], 30)];
}

function assessmentOf({ assessor, statements, orderings }) {
  const ordering = ({ greater, lesser, holds }) => {
    const [first, second] = numbersNamed([greater, lesser]).map((number) => numberButton(number));
    return [first, " > ", second, " ", el(`span.note${holds === false ? ".bad" : ""}`, t(`ordering.${holds}`))];
  };
  return part(
    t("assessed_by", { name: assessor }),
    statements.map(({ kind, text }) => el("p", el("b", `${term("statement", kind)}: `), prose(text))),
    orderings.length > 0 && pagedList(".plain", orderings, ordering, 8),
  );
}

/** Says where each number is looked for, and never shows a value. */
function expectedTable(object) {
  const row = (target) => {
    const number = numbersById().get(target.measurement);
    const name = target.pattern ?? target.key ?? cellName(target);
    return el(
      "tr",
      el(
        "td",
        isInText(number) ? [t("in_text"), " ", pageLink(number), " ", el("code", number.id)] : tablePlace(number),
      ),
      el("td", el("code", target.file ?? target.stream), " ", name),
    );
  };
  const body = el("tbody");
  const head = el(
    "thead",
    el(
      "tr",
      ["for_number", "looked_for"].map((name) => el("th", { scope: "col" }, t(name))),
    ),
  );
  return [el("p.note", t("expected")), el("table.expected", head, body), pageInto(body, targetsOf(object), row, 25)];
}

function byRole(object) {
  const { fields } = object;
  switch (object.role) {
    case "observation_set":
      return setTable(numbersNamed(object.numbers));
    case "expected_outputs":
      return expectedTable(object);
    case "claim_assessment":
      return assessmentOf(fields);
    case "planned_experiment":
    case "planned_step":
      return fields.commands.length ? commandLines(fields.commands) : el("p.note", t("no_commands"));
    case "attempt":
      return [
        fields.reason && el("p.reason", fields.reason),
        fields.commands.length > 0 && commandLines(fields.commands.map((run) => run.command)),
      ];
    case "research_plan":
      return [
        fields.notes.map((note) => el("p", prose(note))),
        fields.patch && part(t("patch"), patchLines(fields.patch)),
      ];
    default:
      return null;
  }
}

/** What belongs to this object alone. */
function ownContent(object) {
  const quote = (locator) => el("blockquote", locator.quote && `“${locator.quote}” `, pageLink(locator));
  const listed = (name) => {
    const items = object.fields[name];
    return (
      Array.isArray(items) &&
      items.length > 0 &&
      part(
        t(name),
        el(
          "ul",
          items.map((item) => el("li", fieldTree(item))),
        ),
      )
    );
  };
  return [
    object.text && el("p", prose(object.text)),
    locatorsOf(object).filter((locator) => locator.quote || locator.page).map(quote),
    byRole(object),
    listed("conditions"),
    listed("limits"),
  ];
}

const allFields = (object) =>
  fold(".record", t("record"), () => fieldTree({ ref: object.ref, digest: object.digest, ...fieldsOf(object) }));

function objectDetails(object) {
  const group = evidenceGroups.get(object.ref);
  const holdsOwn = ["observation_set", "expected_outputs"].includes(object.role);
  const about = holdsOwn ? [] : numbersNamed(group?.numbers ?? object.numbers);
  const relations = relationsAt().get(object.ref);
  return [
    el("p.lead", roleTag(object), el("span.note", t(`standing.${object.status}`)), stateOf(object)),
    el("h2", object.role === "consistency_finding" ? findingText(object) : prose(titleOf(object))),
    ownContent(object),
    currentView !== "graph" && el("p", graphLink(object.ref)),
    group?.assessment && assessmentOf(objects.get(group.assessment).fields),
    about.length > 0 && part(t("numbers"), numberList(about, 10)),
    relations.length > 0 && part(t("relations"), pagedList(".plain", relations, relationLine, 12)),
    allFields(object),
  ];
}
