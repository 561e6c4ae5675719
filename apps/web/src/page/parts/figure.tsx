import {
  type Chart,
  type ChartEvent,
  chartSize,
  type Drawing,
  drawChart,
  formatClock,
  onZoom,
  setZoom,
  THEMES,
  type Zoom,
} from '@cloudtick/results/browser';
import { type Signal, useSignal, useSignalEffect } from '@preact/signals';
import { useEffect, useRef } from 'preact/hooks';
import { csvOf, rowsOf, save } from '../saving.ts';
import { scheme } from '../state.ts';
import { IconButton } from './icon.tsx';

export const WHOLE: Zoom = { start: 0, end: 100 };

const OFF_SCREEN_DELAY_MS = 200;

/** A chart with its tools. Charts over time that share `zoom` move together. */
export function Figure({ chart, zoom }: { chart: Chart; zoom: Signal<Zoom> }) {
  const element = useRef<HTMLDivElement>(null);
  const drawing = useRef<Drawing>(undefined);
  const picked = useSignal<ChartEvent | undefined>(undefined);
  const isOverTime = 'endMs' in chart;
  const events = (chart.kind === 'time' && chart.events) || [];
  const { heightPx, isWide } = chartSize(chart);
  const colours = scheme.value;

  // A chart is drawn when it nears the screen, so that a long page opens as fast as a short one.
  const isNear = useSignal(false);
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const observer = new IntersectionObserver(
      (seen) => {
        const near = seen.find(({ isIntersecting }) => isIntersecting);
        if (!near) return;
        // Those on the screen are painted first.
        if (near.boundingClientRect.top < innerHeight) isNear.value = true;
        else timer ??= setTimeout(() => (isNear.value = true), OFF_SCREEN_DELAY_MS);
      },
      { rootMargin: '300px' },
    );
    observer.observe(element.current as HTMLElement);
    return () => {
      clearTimeout(timer);
      observer.disconnect();
      drawing.current?.drawn.dispose();
    };
  }, []);
  useEffect(() => {
    if (!isNear.value) return;
    if (drawing.current) drawing.current.show(chart, colours);
    else {
      drawing.current = drawChart(element.current as HTMLElement, chart, colours);
      onZoom(drawing.current.drawn, (next) => (zoom.value = next));
      drawing.current.drawn.on('click', ({ data }) => {
        picked.value = (data as { event?: ChartEvent } | undefined)?.event ?? picked.value;
      });
    }
    if (isOverTime && zoom.value !== WHOLE) setZoom(drawing.current.drawn, zoom.value);
  }, [chart, colours, isNear.value]);
  useSignalEffect(() => {
    const range = zoom.value;
    if (isOverTime && drawing.current) setZoom(drawing.current.drawn, range);
  });
  const pickedAt = events.findIndex(({ ms }) => ms === picked.value?.ms);
  useEffect(() => {
    drawing.current?.drawn.dispatchAction({ type: 'downplay' });
    if (pickedAt >= 0) drawing.current?.drawn.dispatchAction({ type: 'highlight', name: String(events[pickedAt].ms) });
  }, [pickedAt, chart, colours]);

  const savePicture = () => {
    const canvas = drawing.current?.drawn.renderToCanvas({ pixelRatio: 2, backgroundColor: THEMES[colours].paper });
    canvas?.toBlob((picture) => picture && save(`${chart.title}.png`, picture));
  };
  return (
    <figure class={isWide ? 'wide' : undefined}>
      <figcaption>
        <span>{chart.title}</span>
        <span class="tools">
          {isOverTime && <ZoomButtons zoom={zoom} />}
          <IconButton name="image" label="Save as PNG" onClick={savePicture} />
          <IconButton
            name="table"
            label="Save the data as CSV"
            onClick={() => save(`${chart.title}.csv`, new Blob([csvOf(rowsOf(chart))]))}
          />
        </span>
      </figcaption>
      <div class="chart" ref={element} style={{ minHeight: `${heightPx}px` }} />
      {events.length > 0 && (
        <Why
          originMs={chart.kind === 'time' ? chart.originMs : undefined}
          event={picked.value}
          events={events}
          at={pickedAt}
          onPick={(event) => (picked.value = event)}
        />
      )}
    </figure>
  );
}

function ZoomButtons({ zoom }: { zoom: Signal<Zoom> }) {
  const { start, end } = zoom.value;
  const move = (scale: number, shift: number) => {
    const width = Math.min(100, (end - start) * scale);
    const from = Math.max(0, Math.min(100 - width, (start + end - width) / 2 + shift * width));
    zoom.value = { start: from, end: from + width };
  };
  return (
    <>
      {end - start < 100 && (
        <>
          <IconButton name="left" label="Earlier" disabled={start <= 0} onClick={() => move(1, -0.5)} />
          <IconButton name="right" label="Later" disabled={end >= 100} onClick={() => move(1, 0.5)} />
          <IconButton name="reset" label="Show the whole run" onClick={() => (zoom.value = WHOLE)} />
          <IconButton name="minus" label="Zoom out" onClick={() => move(3, 0)} />
        </>
      )}
      <IconButton name="plus" label="Zoom in (or hold Ctrl and scroll)" onClick={() => move(1 / 3, 0)} />
    </>
  );
}

interface WhyProps {
  originMs?: number;
  event?: ChartEvent;
  events: ChartEvent[];
  /** Where the event stands among those in view, or -1. */
  at: number;
  onPick(event: ChartEvent): void;
}

function Why({ originMs, event, events, at, onPick }: WhyProps) {
  return (
    <div class={event ? 'why' : 'why empty'}>
      <div aria-live="polite">
        {event ? (
          <>
            <p>
              <strong>{event.label}</strong> <span class="faint">at {formatClock(event.ms, originMs)}</span>
            </p>
            <p class="reason">{event.reason}</p>
            <ul class="chips">
              {event.facts.map(([label, value]) => (
                <li key={label}>
                  {label} <b>{value}</b>
                </li>
              ))}
            </ul>
          </>
        ) : (
          'Click a marker to see why that action was taken. Zoom in to see the smaller ones.'
        )}
      </div>
      <IconButton name="left" label="Previous action" disabled={at <= 0} onClick={() => onPick(events[at - 1])} />
      <IconButton
        name="right"
        label="Next action"
        disabled={at >= events.length - 1}
        onClick={() => onPick(events[at + 1])}
      />
    </div>
  );
}
