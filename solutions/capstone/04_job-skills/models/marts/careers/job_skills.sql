with bylines as (

    select * from {{ ref('stg_careers__bylines') }}

),

greenroom as (

    select * from {{ ref('stg_careers__greenroom') }}

),

listed as (

    select
        'bylines-' || posting_id as job_id,
        unnest(skills) as as_written
    from bylines
    where is_open

    union all

    select
        'greenroom-' || posting_id as job_id,
        unnest(string_split(tags, ',')) as as_written
    from greenroom
    where is_open

)

select distinct
    job_id,
    lower(trim(as_written)) as skill
from listed
where trim(as_written) != ''
