import type { RoleView } from '../server/views.ts';
import { Card } from './parts.tsx';

export function Roles({ roles }: { roles: RoleView[] }) {
  if (roles.length === 0) return null;
  return (
    <Card title="Who worked">
      <dl class="terms">
        {roles.map(({ role, workers }) => (
          <div key={role}>
            <dt>{role}</dt>
            {workers.map((worker, at) => (
              <dd key={at}>
                <bdi>{worker}</bdi>
              </dd>
            ))}
          </div>
        ))}
      </dl>
    </Card>
  );
}
