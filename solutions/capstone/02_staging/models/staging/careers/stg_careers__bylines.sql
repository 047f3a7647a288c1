with source as (

    select * from {{ source('careers', 'bylines_postings') }}

),

latest as (

    select payload
    from source
    qualify row_number() over (partition by payload ->> 'id' order by loaded_at desc) = 1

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
from latest
