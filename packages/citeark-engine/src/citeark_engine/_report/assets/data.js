// The presentation. Its long lists come as columns, each parsed when it is first read.

/** Where a click on a number, an object, a page or a pair leads. The page that uses these scripts fills it. */
const go = {};

function columnTable(name) {
  const { length, columns } = block(name);
  class Row {
    constructor(place) {
      this.place = place;
    }
    toJSON() {
      return Object.fromEntries(columns.map((key) => [key, this[key]]));
    }
  }
  for (const key of columns) {
    let column;
    Object.defineProperty(Row.prototype, key, {
      get() {
        column ??= block(`${name}.${key}`);
        return column.values ? column.values[column.places ? column.places[this.place] : this.place] : column.all;
      },
    });
  }
  return Array.from({ length }, (_, place) => new Row(place));
}

const study = block("study");
const synopsis = block("synopsis");
const numbers = columnTable("numbers");
const allShown = once(() => columnTable("shown"));
const allPairs = once(() => columnTable("pairs"));
const allSamples = once(() => columnTable("samples"));
const allTargets = once(() => columnTable("targets"));

const shownOf = (number) => allShown()[number.place];
const pairOf = (number) => allPairs()[number.place];
const samplesOf = (number) => (number.samples ? allSamples().slice(...number.samples) : []);
const targetsOf = (object) => (object.fields.targets ? allTargets().slice(...object.fields.targets) : []);
const fieldsOf = (object) => (object.role === "expected_outputs" ? { targets: targetsOf(object) } : object.fields);

const numbersById = once(() => new Map(numbers.map((number) => [number.id, number])));
const numbersNamed = (ids) => ids.map((id) => numbersById().get(id)).filter(Boolean);

const objects = new Map(study.objects.map((object) => [object.ref, object]));
const withRole = (role) => study.objects.filter((object) => object.role === role);
const evidenceGroups = new Map(study.evidence_groups.map((group) => [group.claim, group]));
const branchesOf = (ref) => (Object.hasOwn(study.branches, ref) ? study.branches[ref] : []);
const isComparison = study.artifact.kind === "comparison";
const hasVerdicts = isComparison || study.artifact.kind === "reproduction";
const followUp = synopsis.follow_up;
const canChoose = study.artifact.kind === "research-plan" && study.experiments.length > 0 && !followUp;

/** The ref at a relation's end, or null where that is in another CAP. */
const ownRef = (end) => (end.artifact === study.artifact.digest && objects.has(end.ref) ? end.ref : null);

const relationsAt = once(() => {
  const found = new Map(study.objects.map((object) => [object.ref, []]));
  for (const relation of study.relations) {
    for (const ref of new Set([ownRef(relation.source), ownRef(relation.target)])) found.get(ref)?.push(relation);
  }
  return found;
});

/** 0 for the paper, and from 1 for its supplements. */
const documentOf = ({ document }) =>
  document ? synopsis.documents.findLastIndex((each) => each.name === document) : 0;
const pageKey = (locator) => (documentOf(locator) ? `${documentOf(locator)}-${locator.page}` : String(locator.page));
const hasImage = (locator) => Object.hasOwn(options.pages, pageKey(locator));
const isOnPage = (locator) => Boolean(locator.bbox) && hasImage(locator);
/** A number, and the other places at which it stands. */
const placesOf = (number) => [number, ...number.also_at.map((at) => ({ document: number.document, ...at }))];

const pageUrls = new Map();

function pageUrl(key) {
  if (options.pageFolder) return options.pageFolder + key;
  if (!pageUrls.has(key)) pageUrls.set(key, block(`page.${key}`));
  return pageUrls.get(key);
}
