-- The time and the day rate turn back into what the latest load sent, and Remote is no city.

with latest as (

    select
        payload ->> 'ref' as posting_id,
        arg_max(payload, loaded_at) as payload
    from {{ source('careers', 'greenroom_postings') }}
    group by posting_id

)

select staged.posting_id
from {{ ref('stg_careers__greenroom') }} as staged
inner join latest on staged.posting_id = latest.posting_id
where
    epoch(staged.posted_at) != cast(latest.payload ->> 'published' as bigint)
    or staged.day_rate * 100 != cast(latest.payload ->> 'day_rate_cents' as integer)
    or staged.city = 'Remote'
