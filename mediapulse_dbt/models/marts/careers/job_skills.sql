with bylines as (

    select * from {{ ref('stg_careers__bylines') }}

)

select
    'bylines-' || posting_id as job_id,
    unnest(skills) as skill
from bylines
