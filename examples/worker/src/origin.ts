/** Stands in for a slow server. Replace its body with `return fetch(request)` to put the Worker in front of yours. */
export async function origin(request: Request): Promise<Response> {
  await new Promise((resolve) => setTimeout(resolve, 1000));
  return Response.json(
    { path: new URL(request.url).pathname, madeAt: new Date().toISOString() },
    { headers: { 'cache-control': 'public, max-age=300, stale-while-revalidate=60' } },
  );
}
