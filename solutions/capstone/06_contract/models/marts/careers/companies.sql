with jobs as (

    select * from {{ ref('jobs') }}

)

select
    company,
    cast(count(*) as integer) as open_jobs,
    cast(max(salary_max) as integer) as top_salary,
    cast(max(posted_at) as timestamp) as last_posted_at,
    cast(count(*) as integer) as vacancies,
    (max(salary_max) // 1000) || 'k' as top_salary_label,
    cast(count(*) - count(city) as integer) as remote_jobs
from jobs
group by company
