-- Each open posting is a job under its board's prefix, with NULL for the pay that its board does not have.

with postings as (

    select
        'bylines-' || posting_id as job_id,
        salary_min,
        null as day_rate
    from {{ ref('stg_careers__bylines') }}
    where is_open
    union all
    select
        'greenroom-' || posting_id as job_id,
        null as salary_min,
        day_rate
    from {{ ref('stg_careers__greenroom') }}
    where is_open

)

select * from postings
except all
select
    job_id,
    salary_min,
    day_rate
from {{ ref('jobs') }}
