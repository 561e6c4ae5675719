import { format } from 'echarts/core';
import { FONT_FAMILY, type Theme } from './theme.ts';

const FONT = `12px ${FONT_FAMILY}`;
const ICON_PX = 11;
/** ECharts leaves this much between an icon and its text, and around the legend. */
const PADDING_PX = 5;
const GAP_PX = 12;
const ROW_PX = 12 + GAP_PX;
const MOST_ROWS = 6;

/** A legend that wraps, and how much taller than one row it is. One of very many names gets pages instead. */
export function legendOf(items: { name: string; icon?: string }[], theme: Theme, widthPx: number) {
  const roomPx = widthPx - 2 * PADDING_PX;
  const mostTextPx = roomPx - ICON_PX - PADDING_PX;
  let rows = 1;
  let usedPx = 0;
  for (const { name } of items) {
    const itemPx = ICON_PX + PADDING_PX + Math.min(mostTextPx, textWidthOf(name));
    if (usedPx > 0 && usedPx + itemPx > roomPx) [rows, usedPx] = [rows + 1, 0];
    usedPx += itemPx + GAP_PX;
  }
  const textStyle = { color: theme.faint };
  const legend = {
    data: items,
    type: rows > MOST_ROWS ? 'scroll' : 'plain',
    top: 2,
    left: 0,
    itemWidth: ICON_PX,
    itemHeight: ICON_PX,
    itemGap: GAP_PX,
    formatter: (name: string) => format.truncateText(name, mostTextPx, FONT, '…'),
    textStyle,
    pageTextStyle: textStyle,
    pageIconColor: theme.faint,
    pageIconInactiveColor: theme.rule,
    pageIconSize: 10,
  };
  return { legend, extraPx: rows > MOST_ROWS ? 0 : (rows - 1) * ROW_PX };
}

function textWidthOf(text: string): number {
  return format.getTextRect(text, FONT).width;
}
