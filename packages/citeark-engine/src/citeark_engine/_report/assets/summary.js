// The first view: the verdicts, and what they are worth.

const numbersAt = (places) => places.map((place) => numbers[place]);

function verdictTile(verdict, show) {
  return button(
    `.tile.${study.counts[verdict] ? toneOf(verdict) : "none"}`,
    () => show(verdict),
    el("b", String(study.counts[verdict])),
    el("span.name", markOf(verdict), t(`verdict.${verdict}`)),
    el("small", t(`means.${verdict}`)),
  );
}

function outcome(showNumbers) {
  const [headline, denominator] = synopsis.headline.map(([key, values]) => t(key, values));
  const findings = withRole("consistency_finding").length;
  const jump = (id, text) => button(".link", () => document.getElementById(id).scrollIntoView(), text);
  const rest = [
    synopsis.needs_a_look.length > 0 &&
      jump("needs_a_look", t("count.needs_a_look", { n: synopsis.needs_a_look.length })),
    synopsis.nothing_found > 0 && t("count.nothing_found", { n: synopsis.nothing_found }),
  ];
  const bases = synopsis.bases.map(([basis, n]) => el("span", `${t(`pairing.${basis}`)} · ${n}`));
  const cautions = [
    ...synopsis.cautions.map(([key, n]) => t(key, { n })),
    findings > 0 && jump("findings", t("n_findings", { n: findings })),
  ].filter(Boolean);
  const claims = synopsis.claims.map(([verdict, n]) => chip(verdict, `${t(`verdict.${verdict}`)} · ${n}`));
  const origins = synopsis.origins.map(([key, n]) => el("span", `${t(key)} · ${n}`));
  return el(
    `section.outcome${isComparison ? ".supplied" : ""}`,
    isComparison && el("p.not-a-run", t("comparison.nothing_run")),
    el("h2", headline),
    el("p.denominator", denominator, !followUp && rest.map((each) => each && [" · ", each])),
    hasVerdicts &&
      !followUp && [
        countBar(study.counts),
        el(
          "div.tiles",
          VERDICTS.map((verdict) => verdictTile(verdict, showNumbers)),
        ),
      ],
    facts([
      [t("claims"), claims.length > 0 && claims],
      [t("origin"), origins.length > 0 && origins],
      [t("why_paired"), bases.length > 0 && bases],
      [t("recipe"), synopsis.recipe && t(`recipe.${synopsis.recipe}`)],
    ]),
    cautions.length > 0 &&
      el(
        "ul.cautions",
        cautions.map((caution) => el("li.caution", caution)),
      ),
    canChoose &&
      el(
        "p",
        button(".control.primary", () => leaveFor("experiments"), t("choose")),
      ),
  );
}

function claimLine({ claim, verdict, counts }) {
  return [
    hasVerdicts && el("span", chip(verdict ?? "unassessed")),
    button(".link.claim", () => openObject(claim), objects.get(claim).title),
    el("span.share", tally(counts), hasVerdicts && countBar(counts)),
  ];
}

function setLine(object) {
  const counts = countsOf(object.rows);
  return [
    button(".link.claim.brief", () => openObject(object.ref), el("b", titleOf(object)), " ", captionOf(object)),
    el("span.share", tally(counts), hasVerdicts && countBar(counts)),
  ];
}

/** Without claims, the tables say which part of the paper agrees. */
function byTable() {
  const bySet = groupBy(numbers, (number) => number.set);
  const sets = naturally(withRole("observation_set")).flatMap((set) =>
    bySet.has(set.ref) ? { ...set, rows: bySet.get(set.ref) } : [],
  );
  return sets.length > 1 && pagedList(".lines.claims", sets, setLine, 10);
}

function everyNumber() {
  const list = el("div");
  const gradedFirst = () => numbers.filter(isGraded).concat(having("not_measured"), having("reported"));
  const filters = VERDICTS.map((verdict) => [verdict, t(`count.${verdict}`, { n: study.counts[verdict] })]);
  const filter = choiceOf([[null, t("all")], ...filters], (verdict) =>
    fill(list, numberList(verdict ? having(verdict) : gradedFirst(), 10)),
  );
  filter.choose(null);
  const node = section("all_numbers", hasVerdicts && filter, list);
  const show = (verdict) => {
    filter.choose(verdict);
    node.scrollIntoView();
    filter.querySelector("[aria-pressed=true]").focus({ preventScroll: true });
  };
  return { node, show };
}

function findingLine(object) {
  const places = locatorsOf(object).map((locator) => [" ", pageLink(locator)]);
  return [el("p", places, " ", findingText(object)), numberButtons(numbersNamed(object.numbers))];
}

function notMeasured() {
  const unfinished = ({ ref, status, reason }) => [
    el("p", el("span.chip.bad", term("status", status)), " ", objectLink(ref)),
    reason && el("p.reason", reason),
  ];
  const reason = ([code, text, places]) =>
    fold(".why", [el("b", t("n_numbers", { n: places.length })), el("span", code ? t(`reason.${code}`) : text)], () =>
      numberList(numbersAt(places), 10),
    );
  const lists = [
    [synopsis.unfinished, unfinished],
    [synopsis.reasons, reason],
    [synopsis.notes, (text) => el("p.note", prose(text))],
  ];
  return lists.map(([items, render]) => items.length > 0 && pagedList(".lines", items, render, 8));
}

function needsALookLines() {
  const rows = numbersAt(synopsis.needs_a_look);
  return rows.length > 0 && [el("p.note", t("needs_a_look.intro")), numberList(rows, 6), wayToSettle(rows[0])];
}

function incidentLines() {
  const line = ([kind, experiment, text]) =>
    el(
      "p",
      el(`span.chip.${kind === "trouble" ? "near" : "none"}`, t(`incident.${kind}`)),
      " ",
      el("b", experiment),
      " ",
      text,
    );
  return synopsis.incidents.length > 0 && pagedList(".lines", synopsis.incidents, line, 8);
}

function suppliedFiles() {
  const line = ({ name, sha256, extracted_from }) =>
    el(
      "p.source",
      el("b", name),
      el("code", (extracted_from ?? sha256).slice(0, 12)),
      extracted_from && el("span.note", t("extracted")),
    );
  return study.outputs.length > 0 && pagedList(".lines", study.outputs, line, 5);
}

function decisionLines() {
  const line = (decision) =>
    el("div.numbers", numberButtons(numbersNamed([decision.measurement])), decisionLine(decision));
  return study.decisions.length > 0 && pagedList(".lines", study.decisions, line, 5);
}

function agentLines() {
  const { name, ending, reason, readable = [], flags = [] } = synopsis.agent;
  const flag = ({ kind, where, text }) => [
    el("p.caution", term("flag", kind), " ", el("code", where)),
    text && el("pre", text),
  ];
  return [
    facts([
      [t("agent.name"), name],
      [t("agent.ending"), ending && [term("status", ending), reason && el("small", reason)]],
    ]),
    flags.length > 0 && pagedList(".lines", flags, flag, 8),
    readable.length > 0 && pagedList(".lines", readable, (text) => el("p.note", text), 8),
  ];
}

function costLines() {
  const attempts = withRole("attempt");
  const seconds = attempts.flatMap((each) => each.fields.commands).reduce((sum, run) => sum + Number(run.seconds), 0);
  const amount = ({ basis }, place) => synopsis.amounts[place] ?? t(basis === "subscription" ? basis : "unknown");
  return [
    el("p", t(...synopsis.cost)),
    facts(
      study.costs.map((cost, place) => [
        cost.stage,
        `${amount(cost, place)} · ${cost.model} · ${t("cost.calls", { n: cost.calls })}`,
      ]),
    ),
    attempts.length > 0 && el("p", t("cost.runs", { n: attempts.length, time: duration(seconds) })),
  ];
}

function signatureLines() {
  const { signers, digest, trusted } = study.artifact;
  return [
    facts([...signers.map((key) => [t("signed_by"), el("code", key.fingerprint)]), [t("digest"), el("code", digest)]]),
    el("p", t("proves"), " ", el("b", t("proves_not")), " ", t(trusted ? "trusted" : "untrusted")),
    el("p.note", t("check_yourself"), " ", el("code", "citeark verify FILE.cap --trust KEYS")),
  ];
}

function followUpView() {
  const line = (phrase) =>
    t(...phrase)
      .split("\n")
      .map((text) => el("p", text));
  return el(
    "div.column",
    outcome(),
    section(`about.${followUp.kind}`, followUp.lines.length > 0 && pagedList(".lines", followUp.lines, line)),
    section("not_run", notMeasured()),
    section("cost", costLines()),
    section("signature", signatureLines()),
  );
}

function summaryView() {
  if (followUp) return followUpView();
  const every = everyNumber();
  const findings = withRole("consistency_finding");
  const unchecked = objects.get("inventory").fields.unchecked_tests;
  const claims = study.evidence_groups;
  return el(
    "div.column",
    outcome(every.show),
    study.counts.differs > 0 && section("differing", numberList(numbersAt(synopsis.differing), 6)),
    section("needs_a_look", needsALookLines()),
    claims.length > 0 &&
      section(
        "claims",
        study.overview && el("p.overview", el("b", t("paper_says")), " ", prose(study.overview)),
        pagedList(".lines.claims", claims, claimLine, 20),
      ),
    claims.length === 0 && section("by_table", byTable()),
    section("plot", plots()),
    section(
      "findings",
      findings.length ? pagedList(".lines", findings, findingLine, 8) : el("p.note", t("findings.none")),
      unchecked > 0 && el("p.note", t("findings.unchecked", { n: unchecked })),
    ),
    every.node,
    section("not_run", notMeasured()),
    section("how_it_ran", incidentLines()),
    section("supplied", suppliedFiles()),
    section("decisions", decisionLines()),
    section("agent", agentLines()),
    (!isComparison || study.costs.length > 0) && section("cost", costLines()),
    section("signature", signatureLines()),
  );
}
