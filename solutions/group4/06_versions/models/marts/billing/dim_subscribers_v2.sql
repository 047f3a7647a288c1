with subscribers as (

    select * from {{ ref('stg_billing__subscribers') }}

)

select
    subscriber_id,
    country,
    regexp_extract(plan, '^(.+)_([^_]+)$', 1) as tier,
    regexp_extract(plan, '^(.+)_([^_]+)$', 2) as billing_period,
    signed_up_on
from subscribers
