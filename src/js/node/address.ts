import { lookup } from 'node:dns/promises';
import { BlockList, type Socket } from 'node:net';

/** Resolves `host` once, so that the address which was checked is the one that is bound. */
export async function resolveHost(host: string, hasPassword: boolean): Promise<string> {
  const { address, family } = await lookup(host || '0.0.0.0');
  const loopback = new BlockList();
  loopback.addSubnet('127.0.0.0', 8);
  loopback.addAddress('::1', 'ipv6');
  if (hasPassword || loopback.check(address, family === 6 ? 'ipv6' : 'ipv4')) return address;
  throw new Error(`Refusing to listen on ${address} without a password: other machines could read and erase the data`);
}

export const formatAddress = (host: string, port: number): string =>
  host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;

/** The remote and the local end, as CLIENT LIST shows them. */
export function endsOf(socket: Socket, path: string | undefined): { remote: string; local: string } {
  if (path !== undefined) return { remote: `${path}:0`, local: `${path}:0` };
  const { remoteAddress = '?', remotePort = 0, localAddress = '?', localPort = 0 } = socket;
  return { remote: formatAddress(remoteAddress, remotePort), local: formatAddress(localAddress, localPort) };
}
