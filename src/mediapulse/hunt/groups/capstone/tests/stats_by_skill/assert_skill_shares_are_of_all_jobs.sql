-- Every row is a skill, and its share is its jobs over all open jobs.

select skill
from {{ ref('stats_by_skill') }}
where skill is null or abs(share_of_jobs - open_jobs / (select count(*) from {{ ref('jobs') }})) > 0.001
