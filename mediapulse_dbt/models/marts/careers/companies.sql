with jobs as (

    select * from {{ ref('jobs') }}

)

select
    company,
    count(*) as vacancies,
    (max(salary_max) // 1000) || 'k' as top_salary,
    count(*) - count(city) as remote_jobs
from jobs
group by company
