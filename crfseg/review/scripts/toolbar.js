// The bars above and below the text. They show only what applies at the cursor.

import { spanAt } from "./actions.js";
import { KINDS, SCALE } from "./kinds.js";
import { byId, isKindShown, kindName, word } from "./screen.js";

export const kindLabel = (kind) => KINDS[kind].signs?.map((forms) => forms[0]).join("") ?? kindName(kind);

function showTool(id, isShown, text) {
  const element = byId(id);
  if (element.hidden === Boolean(isShown)) element.hidden = !isShown;
  if (text !== undefined && element.textContent !== text) element.textContent = text;
}

export function showTools(reader) {
  const { edition, view } = reader;
  document.body.classList.toggle("closed", !edition);
  if (!edition) return;
  const [{ standing, sheet, record }, { cursor, chosen }, { isLocked }] = [edition, view, reader];
  const span = chosen || isLocked ? null : spanAt(edition, cursor);
  const isChecked = edition.isParagraphChecked(sheet.paragraphOf(cursor));
  showTool("mark-tools", !isLocked && !chosen);
  showTool("confirm", edition.isDoubtful(cursor));
  showTool("alike", !chosen && standing.corrections[cursor] >= 0);
  showTool("locked-tools", isLocked);
  showTool("unpair", span, span ? word("unpair", kindLabel(span[0])) : "");
  for (const button of byId("kind-tools").children) {
    const { kind, key } = button.dataset;
    const retypes = span && span[0] !== kind && KINDS[span[0]].layer === KINDS[kind].layer;
    showTool(button.id, !isLocked && isKindShown(kind) && (chosen || retypes), kindLabel(kind));
    button.title = `${word("markAs", kindName(kind))} (${key})`;
  }
  showTool("heading", !isLocked && !chosen && !span, word(standing.isHeading[cursor] ? "noHeading" : "heading"));
  showTool("check", !chosen, word(isChecked ? "uncheck" : "check"));
  byId("undo").disabled = !record.past.length;
  byId("redo").disabled = !record.future.length;
  const counts = { conflictCount: standing.conflicts.length, asideCount: edition.aside.length };
  const notice = Object.entries(counts).filter(([, count]) => count).map(([key, count]) => word(key, count)).join(" · ");
  showTool("notice", notice, notice);
  showPlace(reader);
}

function showPlace({ edition, view, finder }) {
  const { threshold } = edition.standing;
  byId("threshold").value = threshold;
  showTool("threshold-value", true, (threshold / SCALE).toFixed(3));
  if (document.activeElement !== byId("page")) byId("page").value = view.page + 1;
  showTool("pages", true, `/ ${view.pageStarts.length}`);
  showTool("carried-legend", edition.data.carried.length);
  const chance = (edition.data.chances[view.cursor] / SCALE).toFixed(2);
  const parts = [finder.pageOf(view.cursor), word("doubtsLeft", edition.countDoubts()), word("chance", chance)];
  showTool("status", true, parts.filter(Boolean).join(" · "));
}
