with bylines as (

    select * from {{ ref('stg_careers__bylines') }}

),

greenroom as (

    select * from {{ ref('stg_careers__greenroom') }}

),

postings as (

    select
        'bylines' as source,
        posting_id,
        title,
        company,
        city,
        is_open,
        posted_at,
        salary_min,
        salary_max,
        null as day_rate
    from bylines

    union all

    select
        'greenroom' as source,
        posting_id,
        title,
        company,
        city,
        is_open,
        posted_at,
        null as salary_min,
        null as salary_max,
        day_rate
    from greenroom

)

select
    source || '-' || posting_id as job_id,
    source,
    title,
    company,
    city,
    posted_at,
    salary_min,
    salary_max,
    day_rate
from postings
where is_open
