// The names of a study's objects.

/** The few titles that the format gives, not the signer, are interface text. */
function titleOf(object, short = false) {
  if (["inventory", "research_plan", "reproduction", "output_comparison"].includes(object.role))
    return term("role", object.role);
  if (object.ref === "text" && object.label === object.title) return t("in_text");
  const after = (prefix) => object.ref.slice(prefix.length);
  const about = {
    attempt: () => object.fields.id,
    expected_outputs: () => after("expects:"),
    result_set: () => titleOf(objects.get(after("results:")), short),
    claim_assessment: () => titleOf(objects.get(`node:${object.fields.claim}`), short),
  };
  if (Object.hasOwn(about, object.role)) return t(`title.${object.role}`, { name: about[object.role]() });
  return short ? object.label : object.title;
}

const objectLink = (ref, short) => {
  const title = titleOf(objects.get(ref), short);
  return go.object ? button(".link", () => go.object(ref), title) : title;
};

/** A table's caption without the label that it starts with, to which a title may add ` (FILE)` or ` (2)`. */
function captionOf({ role, title, text }) {
  if (role !== "observation_set") return "";
  const label = [title, title.split(" (")[0]].find((each) => text.startsWith(each));
  return label ? text.slice(label.length).replace(/^[\s.:：–—-]+/, "") : text;
}
