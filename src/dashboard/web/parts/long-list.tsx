import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useEffect, useRef } from "react";

type LongListProps<Item> = {
  label: string;
  items: readonly Item[];
  keyOf(item: Item): string | number;
  /** A guess in pixels. Rows are measured as they come into sight. */
  rowHeight: number;
  /** The position to bring into sight, whenever it changes. */
  shown?: number | undefined;
  children(item: Item): ReactNode;
};

/** Scrolls by itself, and renders only the rows that are in sight. */
export function LongList<Item>(props: LongListProps<Item>): ReactNode {
  const { label, items, keyOf, rowHeight, shown = -1, children } = props;
  const scroller = useRef<HTMLElement>(null);
  const list = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    getItemKey: (index) => keyOf(items[index] as Item),
    overscan: 4,
  });
  useEffect(() => {
    if (shown >= 0) list.scrollToIndex(shown, { align: "start" });
  }, [list, shown]);
  return (
    <section ref={scroller} className="long-list" aria-label={label}>
      <div style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ key, index, start }) => (
          <div key={key} ref={list.measureElement} data-index={index} style={{ top: start }}>
            {children(items[index] as Item)}
          </div>
        ))}
      </div>
    </section>
  );
}
