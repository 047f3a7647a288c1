with jobs as (

    select * from {{ ref('jobs') }}

),

job_skills as (

    select * from {{ ref('job_skills') }}

),

total as (

    select count(*) as jobs from jobs

)

select
    job_skills.skill,
    count(*) as open_jobs,
    count(*) / (select total.jobs from total) as share_of_jobs,
    avg((jobs.salary_min + jobs.salary_max) / 2) as average_salary
from job_skills
inner join jobs on job_skills.job_id = jobs.job_id
group by job_skills.skill
