import { Icon } from '../ui/icon.tsx';
import { GROUPS, LESSONS } from './catalogue.ts';
import { finished } from './progress.ts';

export default function Lessons() {
  return (
    <div class="panel">
      <header class="bar">
        <h1>
          Lessons{' '}
          <span class="soft">
            {finished.value.length} of {LESSONS.length} done
          </span>
        </h1>
      </header>
      <div class="page">
        <p class="lede">Each takes a minute or two, and has a database of its own, so your keys are never touched.</p>
        {GROUPS.map(({ title, lessons }) => (
          <section key={title} class="group">
            <h2>{title}</h2>
            <ul class="cards">
              {lessons.map(({ id, title, summary, steps }) => (
                <li key={id}>
                  <a class="card" href={`#lessons/${id}`}>
                    <b>
                      {title}
                      {steps.some(({ tab }) => tab) && <span class="tag type-hash">2 tabs</span>}
                      {finished.value.includes(id) && (
                        <span class="done" role="img" aria-label="Done">
                          <Icon name="check" />
                        </span>
                      )}
                    </b>
                    <span class="soft">{summary}</span>
                  </a>
                </li>
              ))}
            </ul>
          </section>
        ))}
      </div>
    </div>
  );
}
