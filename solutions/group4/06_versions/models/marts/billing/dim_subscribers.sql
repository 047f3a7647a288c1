with subscribers as (

    select * from {{ ref('stg_billing__subscribers') }}

)

select
    subscriber_id,
    country,
    plan,
    signed_up_on
from subscribers
