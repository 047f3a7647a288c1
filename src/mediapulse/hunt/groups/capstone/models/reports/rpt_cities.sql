with cities as (

    select * from {{ ref('jobs_by_city') }}

)

select
    city,
    open_jobs,
    companies as hiring_companies,
    cast(average_salary as integer) as typical_salary
from cities
