import type { Group } from '../types.ts';

export const COLLECTIONS: Group = {
  title: 'Lists, sets and ranks',
  lessons: [
    {
      id: 'newest',
      title: 'The newest hundred',
      summary: 'A feed that never outgrows its limit.',
      steps: [
        {
          text: '`LPUSH` adds at the front, so the newest item is first.',
          run: ['LPUSH feed signed-up posted liked', 'LRANGE feed 0 -1'],
        },
        {
          text: 'Trim after each push, and the oldest falls off. This feed keeps three; `0 99` would keep a hundred.',
          run: ['LPUSH feed replied', 'LTRIM feed 0 2', 'LRANGE feed 0 -1'],
        },
      ],
      javascript: `for (let i = 1; i <= 150; i++) {
  await db.multi().lpush('feed', \`post \${i}\`).ltrim('feed', 0, 99).exec();
}

console.log(await db.llen('feed')); // 100
console.log(await db.lindex('feed', 0)); // post 150`,
    },
    {
      id: 'friends',
      title: 'Friends and a prize draw',
      summary: 'Compare sets, and pick from one fairly.',
      steps: [
        {
          text: 'A set holds each member once.',
          run: ['SADD friends:ada grace alan', 'SADD friends:linus grace edsger'],
        },
        {
          text: 'Mutual friends are the intersection, and people whom Ada may know are the difference. The union is everyone.',
          run: [
            'SINTER friends:ada friends:linus',
            'SDIFF friends:linus friends:ada',
            'SUNION friends:ada friends:linus',
          ],
        },
        {
          text: 'With a score for closeness, `ZINTER` adds the scores up.',
          run: [
            'ZADD close:ada 5 grace 1 alan',
            'ZADD close:linus 3 grace 4 edsger',
            'ZINTER 2 close:ada close:linus WITHSCORES',
          ],
        },
        {
          text: 'Every member has the same chance. `SRANDMEMBER` only looks; `SPOP` takes the winner out, so nobody wins twice.',
          run: ['SADD draw grace alan edsger', 'SRANDMEMBER draw', 'SPOP draw', 'SCARD draw'],
        },
      ],
      javascript: `await db.sadd('friends:ada', 'grace', 'alan');
await db.sadd('friends:linus', 'grace', 'edsger');

const mutual = await db.sinter('friends:ada', 'friends:linus');
const mayKnow = await db.sdiff('friends:linus', 'friends:ada');
console.log(mutual.join()); // grace
console.log(mayKnow.join()); // edsger`,
    },
    {
      id: 'leaderboard',
      title: 'A leaderboard',
      summary: 'Ranks that stay in order as the scores change.',
      steps: [
        {
          text: 'A sorted set keeps its members in the order of their scores.',
          run: ['ZADD today 120 ada 95 grace 80 linus 40 alan'],
        },
        {
          text: 'Linus scores, and moves up. Ranks count from 0, and finding one stays quick with millions of players.',
          run: ['ZINCRBY today 50 linus', 'ZREVRANK today linus', 'ZREVRANGE today 0 2 WITHSCORES'],
        },
        {
          text: 'For what is trending, add the days up, with yesterday at half its weight.',
          run: [
            'ZADD yesterday 200 grace 60 alan',
            'ZUNIONSTORE trending 2 today yesterday WEIGHTS 1 0.5',
            'ZREVRANGE trending 0 0',
          ],
        },
      ],
      javascript: `await db.zadd('today', 120, 'ada', 95, 'grace', 80, 'linus');
await db.zincrby('today', 50, 'linus');

console.log(await db.zrevrank('today', 'linus')); // 0
const top = await db.zrevrange('today', 0, 1, 'WITHSCORES');
console.log(top.join()); // linus,130,ada,120`,
    },
    {
      id: 'sort',
      title: 'Sort by other keys',
      summary: 'Order a list of ids by values that are kept elsewhere.',
      steps: [
        {
          text: 'Here are three ages, and a list of the ids.',
          run: ['MSET user:1 20 user:2 10 user:3 30', 'RPUSH ids 1 2 3'],
        },
        {
          text: '`BY` puts each id in place of the star and sorts by that key. `GET` fetches keys in the same way, and `GET #` is the id itself.',
          run: ['SORT ids BY user:*', 'SORT ids BY user:* GET # GET user:*'],
        },
        {
          text: '`LIMIT` takes a page, and `STORE` keeps it as a list.',
          run: ['SORT ids BY user:* GET user:* LIMIT 0 2 STORE out', 'LRANGE out 0 -1'],
        },
      ],
      javascript: `await db.mset({ 'user:1': 20, 'user:2': 10, 'user:3': 30 });
await db.rpush('ids', 1, 2, 3);

const youngest = await db.sort('ids', 'BY', 'user:*', 'LIMIT', 0, 2);
console.log(youngest.join()); // 2,1`,
    },
    {
      id: 'places',
      title: 'Places nearby',
      summary: 'Find what is within a distance of a point.',
      steps: [
        {
          text: 'Each place is a longitude, a latitude and a name.',
          run: ['GEOADD cities 121.47 31.23 Shanghai 120.16 30.24 Hangzhou 120.58 31.3 Suzhou 118.8 32.06 Nanjing'],
        },
        {
          text: 'Distances are in metres unless you name a unit. A position is kept as a geohash, to within a metre.',
          run: ['GEODIST cities Shanghai Hangzhou', 'GEOHASH cities Shanghai', 'GEOPOS cities Shanghai'],
        },
        {
          text: '`GEORADIUS` searches around a point, and `GEORADIUSBYMEMBER` around a place.',
          run: ['GEORADIUS cities 120 31 100 km ASC', 'GEORADIUSBYMEMBER cities Shanghai 100 km ASC'],
        },
        {
          text: '`GEOSEARCH` is the newer command, which does both.',
          run: ['GEOSEARCH cities FROMMEMBER Shanghai BYRADIUS 200 km ASC WITHDIST'],
        },
      ],
      javascript: `await db.geoadd('cities', 121.47, 31.23, 'Shanghai', 120.16, 30.24, 'Hangzhou');

console.log(await db.geodist('cities', 'Shanghai', 'Hangzhou')); // 166761.2770
const near = await db.geosearch('cities', 'FROMLONLAT', 120, 31, 'BYRADIUS', 100, 'km');
console.log(near.join()); // Hangzhou`,
    },
  ],
};
