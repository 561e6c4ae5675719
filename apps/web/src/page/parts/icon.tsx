/** Outlines on a 20 by 20 grid. */
const PATHS = {
  plus: 'M10 4v12M4 10h12',
  minus: 'M4 10h12',
  close: 'M5 5l10 10M15 5L5 15',
  check: 'M4 10.5l4 4 8-9',
  menu: 'M3 5h14M3 10h14M3 15h14',
  left: 'M12 5l-5 5 5 5',
  right: 'M8 5l5 5-5 5',
  upload: 'M10 13V3M6 7l4-4 4 4M3 13v4h14v-4',
  download: 'M10 3v10M6 9l4 4 4-4M3 13v4h14v-4',
  copy: 'M7 7h10v10H7zM13 7V3H3v10h4',
  file: 'M5 2.5h6l4.5 4.5v10.5H5zM11 2.5V7h4.5',
  image: 'M3 4h14v12H3zM3 14l4.5-4.5 4 4 2-2L17 15M13 7.5h.01',
  table: 'M3 4h14v12H3zM3 8h14M3 12h14M8 4v12',
  edit: 'M3 17l1-4 9.5-9.5 3 3L7 16zM11.5 5.5l3 3',
  reset: 'M3 7V3h4M17 7V3h-4M3 13v4h4M17 13v4h-4',
  pause: 'M7 4v12M13 4v12',
  warning: 'M10 3l8 14H2zM10 8.5v3.5M10 14.5h.01',
  sun: 'M10 6.5a3.5 3.5 0 100 7 3.5 3.5 0 000-7M10 2v1.5M10 16.5V18M2 10h1.5M16.5 10H18M4.3 4.3l1 1M14.7 14.7l1 1M4.3 15.7l1-1M14.7 5.3l1-1',
  moon: 'M17 11.5A7 7 0 018.5 3a7 7 0 108.5 8.5z',
  run: 'M6 4l10 6-10 6z',
  compare: 'M4 17v-6M10 17V3M16 17V8',
  sweep: 'M3 3h5.5v5.5H3zM11.5 3H17v5.5h-5.5zM3 11.5h5.5V17H3zM11.5 11.5H17V17h-5.5z',
  tune: 'M3 6h14M3 14h14M7 3.5v5M13 11.5v5',
  forecast: 'M2.5 14.5l5-5 3.5 3 6.5-7M13 5.5h4.5V10',
  generate: 'M10 2.5l1.9 5.6 5.6 1.9-5.6 1.9-1.9 5.6-1.9-5.6L2.5 10l5.6-1.9z',
  validate: 'M10 2.5l6.5 2.5v5c0 3.5-2.5 6-6.5 7.5C6 16 3.5 13.5 3.5 10V5zM7 10l2 2 4-4.5',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 20 20" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function IconButton(props: { name: IconName; label: string; disabled?: boolean; onClick(): unknown }) {
  const { name, label, ...rest } = props;
  return (
    <button type="button" class="icon-button" aria-label={label} title={label} {...rest}>
      <Icon name={name} />
    </button>
  );
}
