import type { ComponentType } from 'preact';
import { useEffect, useState } from 'preact/hooks';

/** A component that is downloaded when it is first shown. */
export function lazy<Props extends object>(load: () => Promise<{ default: ComponentType<Props> }>) {
  let Loaded: ComponentType<Props> | undefined;
  return function Lazy(props: Props) {
    const [state, setState] = useState<'loading' | 'loaded' | 'failed'>('loading');
    useEffect(() => {
      load().then(
        (module) => {
          Loaded = module.default;
          setState('loaded');
        },
        () => setState('failed'),
      );
    }, []);
    if (Loaded) return <Loaded {...props} />;
    return (
      <div class="panel">
        {state === 'failed' && <p class="problem">This view could not be downloaded. Reload the page to try again.</p>}
      </div>
    );
  };
}
