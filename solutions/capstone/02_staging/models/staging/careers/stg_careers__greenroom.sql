with source as (

    select * from {{ source('careers', 'greenroom_postings') }}

),

latest as (

    select payload
    from source
    qualify row_number() over (partition by payload ->> 'ref' order by loaded_at desc) = 1

)

select
    payload ->> 'ref' as posting_id,
    payload ->> 'role' as title,
    payload ->> '$.employer.name' as company,
    nullif(split_part(payload ->> 'location', ',', 1), 'Remote') as city,
    cast(payload ->> 'active' as boolean) as is_open,
    make_timestamp(cast(payload ->> 'published' as bigint) * 1000000) as posted_at,
    cast(cast(payload ->> 'day_rate_cents' as integer) / 100 as decimal(9, 2)) as day_rate,
    payload ->> 'tags' as tags
from latest
