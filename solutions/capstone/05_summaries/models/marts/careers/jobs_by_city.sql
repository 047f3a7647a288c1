with jobs as (

    select * from {{ ref('jobs') }}

)

select
    coalesce(city, 'Remote') as city,
    count(*) as open_jobs,
    count(distinct company) as companies,
    avg((salary_min + salary_max) / 2) as average_salary
from jobs
group by coalesce(city, 'Remote')
