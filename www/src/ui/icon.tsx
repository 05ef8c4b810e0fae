const PATHS = {
  console: 'm5 7 5 5-5 5M13 17h6',
  keys: 'M4 6c0-4 16-4 16 0s-16 4-16 0v12c0 4 16 4 16 0V6M4 12c0 4 16 4 16 0',
  lessons: 'M12 7C10 5 6 4.5 3 5v13c3-.5 7 0 9 2 2-2 6-2.5 9-2V5c-3-.5-7 0-9 2v13',
  script: 'M14 3H6v18h13V8zv5h5M9.5 13h6M9.5 17h4',
  status: 'M3 12h4l3-8 4 16 3-8h4',
  data: 'M3 5h18v4H3zM5 9v11h14V9M10 13h4',
  theme: 'M20 14A8.5 8.5 0 1 1 10 4a7 7 0 0 0 10 10',
  split: 'M4 5h16v14H4zM12 5v14',
  close: 'm6 6 12 12M18 6 6 18',
  trash: 'M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13',
  play: 'M7 5v14l12-7z',
  check: 'm5 13 4 4L19 7',
  chevron: 'm9 6 6 6-6 6',
  back: 'm15 6-6 6 6 6',
  copy: 'M9 9h11v11H9zM5 15H4V4h11v1',
  link: 'm9 15 6-6M11 6l1-1a4.5 4.5 0 0 1 7 7l-1 1M13 18l-1 1a4.5 4.5 0 0 1-7-7l1-1',
  download: 'M12 4v11m-5-5 5 5 5-5M5 20h14',
  upload: 'M12 15V4M7 9l5-5 5 5M5 20h14',
  tab: 'M14 4h6v6M20 4l-9 9M18 14v6H4V6h6',
  plus: 'M12 5v14M5 12h14',
  enter: 'M19 6v8H6m4-4-4 4 4 4',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function IconButton({ icon, label, onClick }: { icon: IconName; label: string; onClick(): void }) {
  return (
    <button type="button" class="icon-button" aria-label={label} title={label} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}
