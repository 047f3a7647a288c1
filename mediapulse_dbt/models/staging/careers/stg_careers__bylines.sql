with source as (

    select distinct payload from {{ source('careers', 'bylines_postings') }}

)

select
    payload ->> 'id' as posting_id,
    payload ->> 'title' as title,
    payload ->> 'company' as company,
    payload ->> 'city' as city,
    (payload ->> 'status') = 'open' as is_open,
    cast(payload ->> 'posted_at' as timestamp) as posted_at,
    cast(payload ->> '$.salary.min' as integer) as salary_min,
    cast(payload ->> '$.salary.max' as integer) as salary_max,
    payload ->> '$.skills[*]' as skills
from source
