-- Who may do what in the Careers app's PostgreSQL. The database's owner runs this once, at deployment.

grant usage, create on schema analytics to {{ pipeline }};

grant usage on schema app to {{ pipeline }};
grant select on app.app_events to {{ pipeline }};

grant usage on schema analytics to {{ backend }};
grant select on all tables in schema analytics to {{ backend }};
alter default privileges for role {{ pipeline }} in schema analytics grant select on tables to {{ backend }};
