with jobs as (

    select * from {{ ref('jobs') }}

),

job_skills as (

    select * from {{ ref('job_skills') }}

)

select
    coalesce(jobs.city, 'Remote') as city,
    count(*) as open_jobs,
    count(distinct jobs.company) as companies,
    avg((jobs.salary_min + jobs.salary_max) / 2) as average_salary
from jobs
left join job_skills on jobs.job_id = job_skills.job_id
group by coalesce(jobs.city, 'Remote')
