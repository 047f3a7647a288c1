-- A skill is not empty, is listed once for a job, and that job exists.

select
    job_skills.job_id,
    job_skills.skill
from {{ ref('job_skills') }} as job_skills
left join {{ ref('jobs') }} as jobs on job_skills.job_id = jobs.job_id
group by job_skills.job_id, job_skills.skill
having count(*) > 1 or count(jobs.job_id) = 0 or job_skills.skill = ''
