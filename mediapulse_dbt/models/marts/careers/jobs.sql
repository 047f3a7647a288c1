with bylines as (

    select * from {{ ref('stg_careers__bylines') }}

)

select
    posting_id as job_id,
    title,
    company,
    city,
    posted_at,
    salary_min,
    salary_max
from bylines
where is_open
