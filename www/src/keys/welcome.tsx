import type { Session } from '../console/session.ts';
import { Icon } from '../ui/icon.tsx';

const SAMPLE = `HSET user:1 name "Ada Lovelace" city London visits 42
HSET user:2 name 李雷 city 上海 visits 7
SET session:7f3a '{"user":1,"theme":"dark","cart":["tea","scones"]}' EX 900
SET otp:42 493021 EX 120
RPUSH queue:mail welcome:1 receipt:88 digest:weekly
SADD tags:redis cache queue realtime
BITFIELD checkins:1 SET u32 0 3153846125 SET u32 32 4009745886 SET u32 64 2012675831
GEOADD cities -0.13 51.51 London 2.35 48.86 Paris 4.9 52.37 Amsterdam 13.4 52.52 Berlin 8.54 47.38 Zürich 14.44 50.08 Prague
XADD orders * item tea status placed
XADD orders * item tea status paid total 4.50
XADD orders * item tea status shipped
ZADD leaderboard 9820 ada 8710 grace 7340 linus 6150 margaret 4980 alan 3720 edsger 2260 barbara`;

/** What an empty database shows. */
export function Welcome({ session }: { session: Session }) {
  return (
    <div class="welcome">
      <h2>
        Redis commands, <span>right in this page.</span>
      </h2>
      <p>
        There is no server: the database runs in your browser. It keeps your data after a reload and shares it between
        tabs. Run a command, and its key appears here.
      </p>
      <div class="actions">
        <button type="button" class="button primary" onClick={() => session.runAll(SAMPLE.split('\n'))}>
          <Icon name="plus" /> Add sample data
        </button>
        <a class="button" href="#lessons">
          <Icon name="lessons" /> Take a lesson
        </a>
      </div>
    </div>
  );
}
